import io
import tracemalloc
import zipfile

import numpy as np
import pytest

from satsuma import DataError, NaiveLearner, limits, load, save
from tests.tables import ROOT

STORED = ROOT / "tests" / "stored" / "majority-1.zip"


def repacked(path, changed, compression=zipfile.ZIP_DEFLATED, claimed=None):
    """The stored model with other members, which may claim a size that they do not have."""
    with zipfile.ZipFile(STORED) as source, zipfile.ZipFile(path, "w", compression) as copy:
        for name, content in ({x: source.read(x) for x in source.namelist()} | changed).items():
            copy.writestr(name, content)
            if claimed and name in changed:
                copy.getinfo(name).file_size = claimed
    return path


def megabytes_to_refuse(path, message):
    load(STORED)  # imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=message):
            load(path)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "limit",
    ["bytes in a model", "arrays in a model", "bytes in a manifest", "values in a manifest"],
)
def test_a_model_past_a_limit_is_neither_saved_nor_loaded(tmp_path, iris, monkeypatch, limit):
    save(NaiveLearner(iris), tmp_path / "a")
    monkeypatch.setitem(limits.LIMITS, limit, 0)
    with pytest.raises(DataError, match=f"too large.*{limit}"):
        load(tmp_path / "a")
    assert load(tmp_path / "a", any_size=True)(iris[0]) == "Iris-setosa"
    with pytest.raises(DataError, match=limit):
        save(NaiveLearner(iris), tmp_path / "b")
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize("item", [b"[]", b"{}", b"[[[]]]"])
def test_a_manifest_of_countless_values_is_refused_before_it_is_parsed(tmp_path, item):
    path = repacked(tmp_path / "m", {"manifest.json": b"[" + (item + b",") * 2_000_000 + b"0]"})
    assert megabytes_to_refuse(path, "values in a manifest") < 50


@pytest.mark.slow
@pytest.mark.parametrize("member", ["manifest.json", "0.npy"])
def test_a_member_is_not_unpacked_past_the_size_that_it_claims(tmp_path, member):
    path = repacked(tmp_path / "m", {member: bytes(2**25)}, claimed=200)
    assert megabytes_to_refuse(path, "damaged") < 8


def test_bzip2_which_unpacks_without_bound_is_refused(tmp_path):
    with pytest.raises(DataError, match="packed in another way"):
        load(repacked(tmp_path / "m", {}, zipfile.ZIP_BZIP2))


@pytest.mark.slow
def test_an_array_is_held_only_once(tmp_path):
    np.save(member := io.BytesIO(), np.zeros(2**22))
    with zipfile.ZipFile(STORED) as archive:
        manifest = archive.read("manifest.json").replace(b'"arrays": 1', b'"arrays": 2')
    path = repacked(tmp_path / "m", {"1.npy": member.getvalue(), "manifest.json": manifest})
    assert megabytes_to_refuse(path, "checksum") < 1.25 * 32


def test_an_array_in_another_format_is_refused(tmp_path):
    np.lib.format.write_array(member := io.BytesIO(), np.zeros(2), version=(2, 0))
    with pytest.raises(DataError, match="another format"):
        load(repacked(tmp_path / "m", {"0.npy": member.getvalue()}))
