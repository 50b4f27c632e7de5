"""Writing and reading a model file.

It is a zip file. `manifest.json` lists the model's objects, as `encoding.py` makes them, and each
array is a member `0.npy`, `1.npy` and so on. A file may come from anyone, so every size that it
claims is checked against a limit before that much is read.
"""

import hashlib
import io
import json
import math
import pickle
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np

import satsuma
from satsuma.arrays import Array
from satsuma.atomic import replacing
from satsuma.errors import DataError
from satsuma.limits import check_limit
from satsuma.protocol import Learner
from satsuma.saving.encoding import Encoder, decode, holds_estimator

MODEL_FORMAT = 4
_MANIFEST = "manifest.json"
# Bytes that are read at a time, so that a large file is never held whole.
_PIECE = 2**20
# Each entry of a zip file's directory starts with this.
_MEMBER_SIGNATURE = b"PK\1\2"
# The first two bytes of a pickle, for each protocol that announces itself.
_PICKLE_STARTS = [pickle.PROTO + bytes([number]) for number in range(2, 6)]

#: Refuses an amount of something if it is past the limit.
_Check = Callable[[str, int], None]


def _digest(objects: object, members: Iterable[IO[bytes]]) -> str:
    digest = hashlib.sha256(json.dumps(objects, sort_keys=True).encode())
    for member in members:
        with member:
            while piece := member.read(_PIECE):
                digest.update(piece)
    return digest.hexdigest()


def _check_manifest(manifest: bytes, check: _Check) -> None:
    """Refuse JSON that would grow too large when it is parsed.

    Its commas tell the number of values. A list or an object takes more memory, and counts as 3.
    """
    check("bytes in a manifest", len(manifest))
    containers = manifest.count(b"[") + manifest.count(b"{")
    check("values in a manifest", manifest.count(b",") + 3 * containers)


def _npy(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version=(1, 0), allow_pickle=False)
    return buffer.getvalue()


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError("an array has another format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        # NumPy would allocate whatever the header claims.
        if math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size - member.tell():
            raise ValueError("an array is not as long as it says")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def save(classifier: object, path: str | PathLike[str]) -> None:
    """Write a trained model to a file that every later release opens."""
    is_trained = callable(classifier) or hasattr(classifier, "get_params")
    if isinstance(classifier, Learner | type) or not is_trained:
        raise TypeError(
            f"save(classifier, path) takes a trained model, not this {type(classifier).__name__}. "
            "Train a learner first; a table has its own data.save(path)."
        )
    files = _files_of(_encoded(classifier), partial(check_limit, str(path)))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _encoded(classifier: object) -> Encoder:
    encoder = Encoder()
    try:
        encoder.encode(classifier, "the model")
    except RecursionError:
        raise TypeError(
            "Cannot save a model that refers to itself. Remove that attribute."
        ) from None
    except TypeError:
        if not holds_estimator(classifier):
            raise
        raise TypeError(
            "Cannot save a model that holds an estimator or a transformer, because scikit-learn's "
            "models have no lasting format. Keep it with pickle.dump(model, file), and open it "
            "with pickle.load(file) under the same versions of the libraries."
        ) from None
    return encoder


def _files_of(encoder: Encoder, check: _Check) -> dict[str, bytes]:
    """The members of the zip file, by name. A model that could not be loaded is refused."""
    members = [_npy(array) for array in encoder.arrays]
    manifest = json.dumps(
        {
            "format": "satsuma model",
            "version": MODEL_FORMAT,
            "sha256": _digest(encoder.objects, map(io.BytesIO, members)),
            "arrays": len(members),
            "objects": encoder.objects,
        }
    ).encode()
    _check_manifest(manifest, check)
    check("arrays in a model", len(members))
    check("bytes in a model", len(manifest) + sum(map(len, members)))
    arrays = {f"{at}.npy": member for at, member in enumerate(members)}
    return {_MANIFEST: manifest, **arrays}


def load(path: str | PathLike[str], any_size: bool = False) -> Any:
    """Read a model. Nothing in the file is run, and nothing that it names is imported.

    A file past the limits could take gigabytes to open, and is refused unless `any_size` is set.
    """

    def check(what: str, amount: int) -> None:
        if not any_size:
            check_limit("it is too large (if you trust it, pass any_size=True)", what, amount)

    for name in dir(satsuma):
        getattr(satsuma, name)  # a built-in type registers its tag when its module is imported
    with open(Path(path).expanduser(), "rb") as file:
        if file.read(2) in _PICKLE_STARTS:
            raise DataError(
                f"Cannot load {path}: it is a pickle, not a file from save. A pickle can run any "
                "code. If you trust this one, open it with the pickle.load or joblib.load "
                "that matches how it was written."
            )
        file.seek(0)
        try:
            check("arrays in a model", _count_members(file) - 1)  # one is the manifest
            with zipfile.ZipFile(file) as archive:
                return _read(archive, check)
        except DataError as error:
            raise DataError(f"Cannot load {path}: {error}") from None
        except Exception as error:
            raise DataError(
                f"Cannot load {path}: it is damaged, or not a model file "
                f"({type(error).__name__}: {error!s:.200}). Get it again, or save the model again."
            ) from None


def _count_members(file: IO[bytes]) -> int:
    """About how many members a zip file has. zipfile would first build a list of them all."""
    count = 0
    while piece := file.read(_PIECE):
        count += piece.count(_MEMBER_SIGNATURE)
    return count


def _read(archive: zipfile.ZipFile, check: _Check) -> object:
    listed = archive.infolist()
    check("bytes in a model", sum(entry.file_size for entry in listed))
    # zipfile would unpack bzip2 and LZMA all at once, whatever size they claim.
    if any(x.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for x in listed):
        raise ValueError("it is packed in another way")
    size = archive.getinfo(_MANIFEST).file_size
    check("bytes in a manifest", size)
    with archive.open(_MANIFEST) as member:
        text = member.read(size + 1)  # with no size, all is unpacked before it is cut to length
    _check_manifest(text, check)
    manifest = json.loads(text)
    if manifest["version"] > MODEL_FORMAT:
        raise DataError(
            f"it has format version {manifest['version']}, from a newer Satsuma; this one reads up "
            f"to version {MODEL_FORMAT}. Upgrade to load it."
        )
    names = [f"{at}.npy" for at in range(min(manifest["arrays"], len(listed)))]
    checksum = _digest(manifest["objects"], map(archive.open, names))
    arrays = [_array(archive, name) for name in names]
    model = decode(manifest["objects"], arrays, manifest["version"])
    if manifest["sha256"] != checksum or not callable(model):
        raise ValueError("its parts are inconsistent with its checksum")
    return model
