"""How an estimator is told the classes. A setting that names a class means that class."""

import re
from typing import Any, cast

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.parts import Estimator, Refusal, Setting, is_a, parts, scorers
from satsuma.data import Discrete, Table
from satsuma.errors import NotFound
from satsuma.evaluation import positive_class
from satsuma.labels import label_key

# These show their members the classes as 0, 1, ...
_NUMBERING = "VotingClassifier", "StackingClassifier", "BaggingClassifier"
# To the members of these, 0 and 1 stand for other classes each time, unless there are only two.
_PAIRING = "OneVsRestClassifier", "OneVsOneClassifier", "OutputCodeClassifier"
_NAMING_MANY = {"class_weight": (dict,), "sampling_strategy": (dict, list)}


def natives(variable: Discrete) -> Array:
    """The labels as a frame would hold them: truth values, whole numbers, or else text."""
    labels = variable.values
    if sorted(words := [x.lower() for x in labels]) in (["false"], ["true"], ["false", "true"]):
        return np.equal(words, "true")
    # A code such as 007 is its own key.
    if all(re.fullmatch(r"[+-]?[0-9]{1,18}(\.0*)?", x) and label_key(x) != x for x in labels):
        numbers = [int(label.partition(".")[0]) for label in labels]
        if len(set(numbers)) == len(numbers):
            return np.array(numbers)
    return np.array(labels, dtype=object)


class Classes:
    """The estimator gets the labels themselves. XGBoost takes only 0, 1, ..., so it gets those."""

    def __init__(self, estimator: Estimator, data: Table) -> None:
        self.variable = cast(Discrete, data.domain.class_var)
        self.names = natives(self.variable)
        self.places = {name: at for at, name in enumerate(self.names.tolist())}  # 1 finds True
        #: The positions of the classes that have rows, sorted by label.
        self.order = sorted(np.unique(data.y).astype(int).tolist(), key=self.names.__getitem__)
        self.numbers = np.zeros(len(self.names), dtype=int)
        self.numbers[self.order] = range(len(self.order))
        self.positive = positive_class(data)
        if any(is_a(part, "XGBClassifier") for part in parts(estimator)):
            self.names = self.numbers

    def positions(self, names: Array) -> Array:
        """Where the table lists the classes that the estimator answers with."""
        if self.names is self.numbers:
            return np.take(self.order, names)
        distinct, inverse = np.unique(names, return_inverse=True)
        return np.take([self.variable.index(name) for name in distinct], inverse)

    def respell(self, setting: Setting) -> None:
        """Spell the classes in a setting as its part will see them."""
        name, value = setting.name, setting.value
        names_many = isinstance(value, _NAMING_MANY.get(name, ()))
        names_one = name in ("pos_label", "constant", "outlier_label") and np.isscalar(value)
        if names_many or (names_one and value != "most_frequent"):
            setting.change(self._spelled(setting, name, value))
        if name == "scale_pos_weight" and value not in (None, 1):
            self._check_positive(setting)
        named = scorers(setting)
        for scorer in (x for x in named.values() if is_a(x, "_BaseScorer")):
            positive = scorer._get_pos_label() if len(self.order) == 2 else None
            for name, value in (("pos_label", positive), ("labels", scorer._kwargs.get("labels"))):
                if value is not None:
                    scorer._kwargs[name] = self._spelled(setting, name, value)
                    setting.change(named.get("", named))

    def _check_positive(self, setting: Setting) -> None:
        """Boosters take the later class for the positive one, which may be chance of spelling."""
        if self.positive not in (None, later := self.variable.values[self.order[-1]]):
            raise Refusal(
                f"scale_pos_weight in {type(setting.part).__name__} would weight {later!r}, which "
                f"sorts last, but the positive class is {self.positive!r}. Call the classes 0 and "
                "1, or weight the rows instead."
            )

    def _spelled(self, setting: Setting, name: str, value: Any) -> Any:
        labels = [value] if np.isscalar(value) else list(value)
        found: list[Any] = [self.places.get(x, self.variable.find(x)) for x in labels]
        is_numbered = any(is_a(outer, *_NUMBERING, *_PAIRING) for outer in setting.around)
        is_numbered |= name == "class_weight" and is_a(setting.part, "BaseHistGradientBoosting")
        if is_numbered and set(found) == {None} and set(labels) <= set(range(len(self.order))):
            return value  # the part's own numbers, which cannot be taken for labels
        where = f"{name}={value!r} in {type(setting.part).__name__}"
        if None in found:
            error = NotFound.of("class", labels[found.index(None)], self.variable.values)
            advice = " A score is told its class as in make_scorer(f1_score, pos_label=...)."
            raise Refusal(f"{where} must name a class. {error}{advice if scorers(setting) else ''}")
        is_paired = len(self.order) > 2 and any(is_a(x, *_PAIRING) for x in setting.around)
        if is_paired or (is_numbered and setting.is_shared):
            raise Refusal(
                f"{where} would name other classes in some of the models that get it. "
                "Weight the rows instead, or give each model a grid of its own."
            )
        names = (self.numbers if is_numbered else self.names).tolist()
        if isinstance(value, dict):
            return {names[at]: x for at, x in zip(found, value.values()) if at in self.order}
        spelled = [names[at] for at in found if at in self.order]
        if not spelled:
            raise Refusal(f"{where} names no class that the training rows have.")
        return spelled[0] if np.isscalar(value) else spelled
