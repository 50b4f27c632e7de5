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
    is_writable = target.is_file() and target.stat().st_mode & 0o222 and os.access(target, os.W_OK)
    if target.exists() and not is_writable:
        raise PermissionError(
            f"Cannot write {path}: it is read-only, or not an ordinary file. "
            "Choose another name, or make it writable."
        )
    return target


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BufferedWriter]:
    """A file that takes the place of `path` once it is complete."""
    target = check_writable(path)
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                old = target.stat()
                # Only an administrator can give a file away, and Windows has no chown.
                with suppress(OSError, AttributeError):
                    os.chown(draft, -1, old.st_gid)
                    os.chown(draft, old.st_uid, -1)
                draft.chmod(stat.S_IMODE(old.st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:  # it names the draft, or no file at all
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
