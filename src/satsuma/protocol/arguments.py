"""Which parameter of a user's own call gets the rows' weights, and which the mode."""

from collections.abc import Callable
from functools import cached_property
from inspect import Parameter, signature
from typing import Any

from satsuma.protocol.prediction import Mode

WEIGHT_NAMES = ("weight", "weights", "w", "sample_weight", "sample_weights")
# Orange 2 numbers its weights, and has 0 for none.
_WEIGHT_IDS = ("weightID", "weight_id")
MODE_NAMES = ("mode", "result_type", "resultType", "return_type", "what")
UNNAMED = Parameter("_", Parameter.POSITIONAL_ONLY, default=None)


class Call:
    """The parameters of a function that follow the table or the row."""

    def __init__(self, function: Callable[..., object]) -> None:
        everything = enumerate(signature(function).parameters.values())
        # `*args` may hold the table and more. It has no name to go by, and needs nothing.
        self.parameters = [
            UNNAMED if x.kind is x.VAR_POSITIONAL else x
            for at, x in everything
            if at or x.kind is x.VAR_POSITIONAL
        ]

    @cached_property
    def weight(self) -> Parameter | None:
        """The first with a name for weights and no default but None; or a second that needs one."""
        for x in self.parameters:
            is_open = x.default is None or x.default is x.empty
            if (is_open and x.name in WEIGHT_NAMES) or x.name in _WEIGHT_IDS:
                return x
        second = self._second
        is_free = second and second.default is second.empty and "weight" not in second.name
        return second if is_free else None

    @cached_property
    def mode(self) -> Parameter | None:
        """The first with a mode as its default or a name for one; or a second with no setting."""
        typed = [x for x in self.parameters if isinstance(x.default, Mode)]
        free = [x for x in self.parameters if _could_be_mode(x.default)]
        named = [x for x in free if x.name in MODE_NAMES]
        return next(iter(typed or named or [x for x in free if x is self._second]), None)

    @cached_property
    def _second(self) -> Parameter | None:
        return next((x for x in self.parameters[:1] if x.kind < x.KEYWORD_ONLY), None)

    def given(self, rest: tuple[object, ...], keywords: dict[str, object]) -> dict[str, Any]:
        """The arguments of one call, by name."""
        return dict(zip((x.name for x in self.parameters), rest)) | keywords

    def passing(
        self, parameter: Parameter | None, value: object
    ) -> tuple[tuple[object, ...], dict[str, object]]:
        """The arguments and keywords that give a parameter its value. None replaces no default."""
        if parameter is None or (value is None and parameter.default is not parameter.empty):
            return (), {}
        return ((value,), {}) if parameter is self._second else ((), {parameter.name: value})


def _could_be_mode(default: object) -> bool:
    return default is None or default is Parameter.empty or (type(default) is int and default == 0)
