"""Splitting a whole work into chapters."""

import pytest

from sandarbha import UserError
from tests.retrieval.helpers import FABLE, read_collection, references_by_id


def test_a_whole_work_is_split_by_references_headings_or_a_pattern(tmp_path):
    verses = (f"rāmo rājā bhavati // BhP_04.0{chapter}.00{verse} //" for chapter in (8, 9) for verse in (1, 2))
    (file := tmp_path / "work.txt").write_text("This is the text of the edition by someone.\n" + "\n".join(verses))
    assert references_by_id(read_collection(file)) == {
        f"BhP_04.0{n}": [f"BhP_04.0{n}.001", f"BhP_04.0{n}.002"] for n in (8, 9)
    }
    file.write_text(f"अथ प्रथमोऽध्यायः\n{FABLE}अथ द्वितीयोऽध्यायः\n{FABLE}")
    assert references_by_id(read_collection(file)) == {"work_1": [*"1234"], "work_2": [*"1234"]}
    file.write_text("".join(f"# Book {book}\n## Chapter {n}\n{FABLE}" for book in (1, 2) for n in (5, 6)))
    assert list(references_by_id(read_collection(file))) == ["work_1.5", "work_1.6", "work_2.5", "work_2.6"]
    file.write_text("rāmo rājā // R_1.1 //\niti prathamo 'dhyāyaḥ\nvanaṃ gatau // R_2.1 //")
    assert references_by_id(read_collection(file)) == {"R_1": ["R_1.1", ""], "R_2": ["R_2.1"]}
    file.write_text(f"== katha 7\n{FABLE}== katha 9\n{FABLE}")
    assert list(references_by_id(read_collection(file, split=r"^== katha (\d+)"))) == ["work_7", "work_9"]
    with pytest.raises(UserError, match="not a pattern"):
        read_collection(file, split="(")
