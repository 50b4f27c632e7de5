"""Writing a file so that a failure leaves the earlier one whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from pathlib import Path


def check_writable(path: str | os.PathLike[str]) -> Path:
    """Refuse a path that `replacing` could not write. Returns the file that it leads to."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Give a file's name.")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise PermissionError(f"Cannot write {path}: its folder is read-only. Choose another.")
    if target.exists() and not _is_writable_file(target):
        raise PermissionError(
            f"Cannot write {path}: it is read-only, or not an ordinary file. "
            "Choose another name, or make it writable."
        )
    return target


def _is_writable_file(path: Path) -> bool:
    # An administrator has access to any file, so its mode is asked as well.
    allows_writing = path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return path.is_file() and bool(allows_writing) and os.access(path, os.W_OK)


def _copy_owner_and_mode(old: os.stat_result, new: Path) -> None:
    # Only an administrator can give a file away, and Windows has no chown.
    with suppress(OSError, AttributeError):
        os.chown(new, -1, old.st_gid)
        os.chown(new, old.st_uid, -1)
    new.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BufferedWriter]:
    """A file that takes the place of `path` once it is complete."""
    target = check_writable(path)
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                _copy_owner_and_mode(target.stat(), draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:  # it names the draft, or no file at all
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
