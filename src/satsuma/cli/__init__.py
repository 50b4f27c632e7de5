"""The `satsuma` command. Each of its subcommands is a file with `add_flags` and `run`."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from satsuma.cli import compare, describe, predict, train
from satsuma.cli.remedies import with_flags

_COMMANDS = {"describe": describe, "compare": compare, "train": train, "predict": predict}

# Exit statuses, as shells know them.
_FAILED = 1
_MISUSED = 2
_INTERRUPTED = 130
_READER_LEFT = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISUSED, f"satsuma: {message}. See: {self.prog} --help\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="satsuma", description="Compare learners, and train and use a model.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_flags(commands.add_parser(name, help=module.HELP, description=module.HELP))
    return parser


def _tell(message: object, *_: object) -> None:
    """An error or a warning, on standard error."""
    print("satsuma:", with_flags(str(message)), file=sys.stderr)


def _in_words(error: Exception) -> str:
    """Satsuma's own errors speak for themselves. One from a user's code needs its type."""
    parts = [str(error), *getattr(error, "__notes__", ())]
    if not isinstance(error, ValueError | OSError | ImportError):
        parts.insert(0, f"{type(error).__name__}:")
    return " ".join(parts)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    given = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _tell  # type: ignore[assignment]
            _COMMANDS[given.command].run(given)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        return _READER_LEFT
    except Exception as error:
        _tell(_in_words(error))
        return _FAILED
    return 0
