import os

import pytest

from satsuma import Table


@pytest.mark.parametrize("name", ["a.tab", "a.csv", "a.parquet"])
def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, iris, monkeypatch, name):
    def disk_full(_):
        raise OSError("disk full")

    iris.save(tmp_path / name)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=f"disk full.*{name}"):
        iris[:3].save(tmp_path / name)
    assert len(Table(tmp_path / name)) == 150
    assert os.listdir(tmp_path) == [name]


def test_a_read_only_file_is_not_replaced(tmp_path, iris):
    (path := tmp_path / "raw.csv").write_text("precious")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        iris.save(path)
    assert path.read_text() == "precious"
    assert os.listdir(tmp_path) == ["raw.csv"]


@pytest.mark.skipif(os.name != "posix", reason="other systems have no such owners and modes")
def test_a_replaced_file_keeps_its_owner_and_mode(tmp_path, iris):
    (path := tmp_path / "a.csv").write_text("old")
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    before = path.stat()
    iris.save(path)
    after = path.stat()
    assert after.st_size > before.st_size
    assert (after.st_uid, after.st_gid, after.st_mode) == (
        before.st_uid,
        before.st_gid,
        before.st_mode,
    )


def test_a_missing_folder_is_named(tmp_path, iris):
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        iris.save(tmp_path / "new" / "a.tab")


def test_a_folder_is_not_replaced(tmp_path, iris):
    (tmp_path / "b.tab").mkdir()
    with pytest.raises(IsADirectoryError, match="is a folder"):
        iris.save(tmp_path / "b.tab")
