"""Reading, writing and listing files."""

import pytest

from sandarbha.files.location import Location


def test_a_failed_write_leaves_the_old_file(tmp_path):
    file = Location.of(tmp_path / "file")
    file.write(b"old")
    with pytest.raises(KeyError), file.writer() as stream:
        stream.write(b"half")
        raise KeyError
    assert [remaining.read() for remaining in file.parent.files()] == [b"old"]


def test_keys_in_a_uri_are_not_shown():
    assert str(Location.of("s3://key:secret@bucket/a.pdf?region=x")) == "s3://bucket/a.pdf"


def test_files_that_systems_and_editors_leave_behind_are_not_visible(tmp_path):
    folder = Location.of(tmp_path / ".hidden-parent")
    for name in ("a.txt", "b/c.txt", ".DS_Store", "b/.git/config", "__MACOSX/a.txt", "b/~$c.docx"):
        (folder / name).write(b"")
    assert [file.relative_to(folder) for file in folder.visible_files()] == ["a.txt", "b/c.txt"]
