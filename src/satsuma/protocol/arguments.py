"""Which parameter of a user's own call gets the rows' weights, and which the mode."""

from collections.abc import Callable
from functools import cached_property
from inspect import Parameter, signature
from typing import Any

from satsuma.protocol.prediction import GetValue, Mode

WEIGHT_NAMES = ("weight", "weights", "w", "sample_weight", "sample_weights")
# Orange 2 numbers its weights, and has 0 for none.
_WEIGHT_IDS = ("weightID", "weight_id")
MODE_NAMES = ("mode", "result_type", "resultType", "return_type", "what")
#: Stands for `*args`, which has no name to go by, and needs nothing.
UNNAMED = Parameter("_", Parameter.POSITIONAL_ONLY, default=None)


class Call:
    """The parameters of a function that follow the table or the row."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.parameters: list[Parameter] = []
        for at, parameter in enumerate(signature(function).parameters.values()):
            if parameter.kind is Parameter.VAR_POSITIONAL:  # it may hold the table and more
                self.parameters.append(UNNAMED)
            elif at > 0:
                self.parameters.append(parameter)

    @cached_property
    def weight(self) -> Parameter | None:
        """The parameter that gets the weights, if there is one.

        It is the first that has a usual name for weights, and None or nothing as its default.
        Failing that, it is the one right after the table, if that must be given.
        """
        for parameter in self.parameters:
            is_unset = parameter.default is None or parameter.default is Parameter.empty
            if (is_unset and parameter.name in WEIGHT_NAMES) or parameter.name in _WEIGHT_IDS:
                return parameter
        second = self._second
        # A name such as class_weight or weight_decay is that of a setting.
        if second and second.default is Parameter.empty and "weight" not in second.name:
            return second
        return None

    @cached_property
    def mode(self) -> Parameter | None:
        """The parameter that gets the mode, if there is one.

        It is the first whose default is a mode. Failing that, it is the first with a usual name
        for the mode, or else the one right after the row, unless its default shows another use.
        """
        for parameter in self.parameters:
            if isinstance(parameter.default, Mode):
                return parameter
        for parameter in self.parameters:
            if parameter.name in MODE_NAMES and _could_be_mode(parameter.default):
                return parameter
        if self._second and _could_be_mode(self._second.default):
            return self._second
        return None

    @cached_property
    def _second(self) -> Parameter | None:
        """The parameter right after the table or the row, if it can be given by position."""
        if self.parameters and self.parameters[0].kind < Parameter.KEYWORD_ONLY:
            return self.parameters[0]
        return None

    def given(self, rest: tuple[object, ...], keywords: dict[str, object]) -> dict[str, Any]:
        """The arguments of one call, by name."""
        names = (parameter.name for parameter in self.parameters)
        return dict(zip(names, rest)) | keywords

    def mode_in(self, rest: tuple[object, ...], keywords: dict[str, object]) -> Any:
        """The mode that one call asks for."""
        if self.mode is None:
            return GetValue
        mode = self.given(rest, keywords).get(self.mode.name, self.mode.default)
        if self.mode is UNNAMED:
            mode = keywords.get("mode", mode)
        return GetValue if mode is None or mode is Parameter.empty else mode

    def passing(
        self, parameter: Parameter | None, value: object
    ) -> tuple[tuple[object, ...], dict[str, object]]:
        """The arguments and keywords that give a parameter its value."""
        if parameter is None:
            return (), {}
        if value is None and parameter.default is not Parameter.empty:  # it keeps its default
            return (), {}
        if parameter is self._second:
            return (value,), {}
        return (), {parameter.name: value}


def _could_be_mode(default: object) -> bool:
    """Whether a parameter has no default, None, or the 0 that Orange 2 has for GetValue."""
    return default is None or default is Parameter.empty or (type(default) is int and default == 0)
