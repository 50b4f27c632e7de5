"""How an estimator is told the classes. A setting that names a class means that class."""

from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.families import HISTOGRAM_BOOSTING, is_a
from satsuma.bridge.internals import is_made_scorer, metric_options, positive_label
from satsuma.bridge.labels import native_values
from satsuma.bridge.parts import Estimator, Refusal, Setting, has_a, scorers, set_scorers
from satsuma.data import Table
from satsuma.errors import NotFound
from satsuma.evaluation import positive_class

# These show their members the classes as 0, 1, ...
_NUMBERING = ("VotingClassifier", "StackingClassifier", "BaggingClassifier")
# To the members of these, 0 and 1 stand for other classes each time, unless there are only two.
_PAIRING = ("OneVsRestClassifier", "OneVsOneClassifier", "OutputCodeClassifier")


def _names_classes(setting: Setting) -> bool:
    match setting.name:
        case "class_weight":
            return isinstance(setting.value, dict)
        case "sampling_strategy":
            return isinstance(setting.value, dict | list)
        case "pos_label" | "constant" | "outlier_label":
            return np.isscalar(setting.value) and setting.value != "most_frequent"
    return False


def _sees_numbers(setting: Setting, option: str) -> bool:
    """Whether the setting's part knows the classes only as 0, 1, ... in sorted order."""
    if option == "class_weight" and is_a(setting.part, *HISTOGRAM_BOOSTING):
        return True
    return any(is_a(outer, *_NUMBERING, *_PAIRING) for outer in setting.around)


class Classes:
    """The estimator gets the labels themselves. XGBoost takes only 0, 1, ..., so it gets those."""

    def __init__(self, estimator: Estimator, data: Table) -> None:
        self.variable = data.domain.require_discrete_class()
        self.positive = positive_class(data)
        natives = native_values(self.variable.values)
        # By value, so that 1 finds True.
        self._position_of_native = {value: at for at, value in enumerate(natives.tolist())}
        #: The positions of the classes that have rows, in scikit-learn's order.
        self.present = sorted(np.unique(data.y).astype(int).tolist(), key=natives.__getitem__)
        #: For each class that has rows, its place in that order.
        self.numbers = np.zeros(len(natives), dtype=int)
        self.numbers[self.present] = range(len(self.present))
        self.are_numbered = has_a(estimator, "XGBClassifier")
        #: What the estimator calls each class.
        self.names = self.numbers if self.are_numbered else natives

    def positions(self, names: Array) -> Array:
        """Where the table lists the classes that the estimator answers with."""
        if self.are_numbered:
            return np.take(self.present, names)
        distinct, inverse = np.unique(names, return_inverse=True)
        return np.take([self.variable.index(name) for name in distinct], inverse)

    def respell(self, setting: Setting) -> None:
        """Spell the classes in a setting as its part will see them."""
        if _names_classes(setting):
            setting.change(self._spelled(setting, setting.name, setting.value))
        elif setting.name == "scale_pos_weight" and setting.value not in (None, 1):
            self._check_positive(setting)
        else:
            self._respell_scorers(setting)

    def _respell_scorers(self, setting: Setting) -> None:
        named = scorers(setting)
        for scorer in filter(is_made_scorer, named.values()):
            options = metric_options(scorer)
            naming_classes = {
                "pos_label": positive_label(scorer) if len(self.present) == 2 else None,
                "labels": options.get("labels"),
            }
            for option, value in naming_classes.items():
                if value is not None:
                    options[option] = self._spelled(setting, option, value)
                    set_scorers(setting, named)

    def _check_positive(self, setting: Setting) -> None:
        """Boosters take the later class for the positive one, which may be chance of spelling."""
        later = self.variable.values[self.present[-1]]
        if self.positive not in (None, later):
            raise Refusal(
                f"scale_pos_weight in {type(setting.part).__name__} would weight {later!r}, which "
                f"sorts last, but the positive class is {self.positive!r}. Call the classes 0 and "
                "1, or weight the rows instead."
            )

    def _spelled(self, setting: Setting, option: str, value: Any) -> Any:
        """A class, or a list or dict of classes, in the spelling of the setting's part."""
        labels = [value] if np.isscalar(value) else list(value)
        positions: list[Any] = [
            self._position_of_native.get(label, self.variable.find(label)) for label in labels
        ]
        sees_numbers = _sees_numbers(setting, option)
        are_own_numbers = set(positions) == {None} and set(labels) <= set(range(len(self.present)))
        if sees_numbers and are_own_numbers:
            return value  # they cannot be taken for labels

        where = f"{option}={value!r} in {type(setting.part).__name__}"
        if None in positions:
            error = NotFound.of("class", labels[positions.index(None)], self.variable.values)
            advice = " A score is told its class as in make_scorer(f1_score, pos_label=...)."
            raise Refusal(f"{where} must name a class. {error}{advice if scorers(setting) else ''}")
        is_paired = len(self.present) > 2 and any(is_a(x, *_PAIRING) for x in setting.around)
        if is_paired or (sees_numbers and setting.is_shared):
            raise Refusal(
                f"{where} would name other classes in some of the models that get it. "
                "Weight the rows instead, or give each model a grid of its own."
            )

        names = (self.numbers if sees_numbers else self.names).tolist()
        if isinstance(value, dict):
            return {names[at]: x for at, x in zip(positions, value.values()) if at in self.present}
        spelled = [names[at] for at in positions if at in self.present]
        if not spelled:
            raise Refusal(f"{where} names no class that the training rows have.")
        return spelled[0] if np.isscalar(value) else spelled
