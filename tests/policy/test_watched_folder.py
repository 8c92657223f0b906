import os
from pathlib import Path

from rlco_policy.shelf import MAX_KEPT, Shelf
from rlco_policy.watched_folder import WatchedFolder


def polls(folder, count=3):
    return [path and path.name for path in (folder.poll() for _ in range(count))]


def test_a_file_is_news_once_and_only_after_it_has_stopped_growing(tmp_path):
    (tmp_path / "old.onnx").write_bytes(b"0")
    folder = WatchedFolder(tmp_path)
    assert polls(folder) == [None] * 3
    for length in (1, 2, 3):
        (tmp_path / "new.onnx").write_bytes(b"0" * length)
        assert folder.poll() is None
    assert polls(folder) == ["new.onnx", None, None]
    (tmp_path / "old.onnx").write_bytes(b"again")
    assert polls(folder) == [None, "old.onnx", None]


def test_of_several_arrivals_the_newest_counts_and_temporary_files_never_do(tmp_path):
    folder = WatchedFolder(tmp_path / "not yet")
    assert folder.poll() is None
    (tmp_path / "not yet").mkdir()
    for age, name in enumerate([".d.onnx", "c.onnx.tmp", "a.onnx", "b.onnx"]):
        (tmp_path / "not yet" / name).touch()
        os.utime(tmp_path / "not yet" / name, (1000 - age, 1000 - age))
    assert polls(folder) == [None, "a.onnx", None]
    assert [path.name for path in folder.files] == ["a.onnx", "b.onnx"]


def test_the_shelf_goes_round_what_was_used_and_what_is_in_the_folder():
    shelf = Shelf("first", b"1")
    assert shelf.turn([]) is None
    shelf.add("second", b"2")
    third = Path("folder/third")
    assert [shelf.turn([third]) for _ in range(3)] == [("second", b"2"), ("third", third), ("first", b"1")]


def test_the_shelf_forgets_old_policies_but_never_the_first():
    shelf = Shelf("first", b"")
    for index in range(100):
        shelf.add(str(index), b"")
    assert [shelf.turn([])[0] for _ in range(MAX_KEPT)] == [*map(str, range(101 - MAX_KEPT, 100)), "first"]
