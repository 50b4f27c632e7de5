"""scikit-learn, both ways. An estimator gets what it would get by hand.

`learner` and `step` make an estimator a learner or a step, and `adapter` goes the other way.
`fitting` fits a clone, after going through its `parts` and settings. Four things must arrive:

- `columns`: which they are (`naming`), and in what `form`, a `frame` or a `matrix`;
- `classes`, also in the settings that name one;
- `weights`;
- groups, in the estimator's own `folds`.
"""

from satsuma.bridge.learner import SklearnLearner as SklearnLearner
from satsuma.bridge.parts import Estimator
from satsuma.bridge.parts import Refusal as Refusal
from satsuma.bridge.step import as_step as as_step
from satsuma.errors import check_choice, import_extra
from satsuma.protocol import TASKS, LearnerLike, as_learner, stated


def as_estimator(learner: LearnerLike, task: str | None = None) -> Estimator:
    """A scikit-learn estimator, whose parameters are `learner__m` and so on.

    `task` is needed only for a learner that does both; it defaults to "classification".

    >>> from satsuma import NaiveLearner
    >>> as_estimator(NaiveLearner()).fit([[1.0], [2.0], [8.0], [9.0]], list("aabb")).predict([[7]])
    array(['b'], dtype='<U1')
    """
    import_extra("sklearn", "sklearn")
    from satsuma.bridge.adapter import LearnerClassifier, LearnerRegressor

    learner = as_learner(learner)
    check_choice("task", task or TASKS[0], TASKS[:2])
    is_regression = (task or stated(learner, "task")) == "regression"
    return (LearnerRegressor if is_regression else LearnerClassifier)(learner)
