"""The trees and neighbours of earlier model formats, in today's terms."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]

FROM_FORMAT_3: dict[str, Callable[[Fields], tuple[str | None, Any]]] = {}
