"""Reading a text file as a document."""

import pytest

from sandarbha.documents import read_document

FIRST = "The lake in our village was dry for seven years, and weeds grew all over its bed."
SECOND = "Last summer the farmers decided to remove the silt themselves, which took forty days."


@pytest.mark.parametrize(
    "saved",
    [
        f"The lake\n\n{FIRST}\n\n{SECOND}\n",
        f"\ufeffThe lake\r\n{FIRST}\r\n{SECOND}",
        f"$A$\nThe lake\n#P#\n{FIRST[:15]}\n{FIRST[16:]}#p#{SECOND}#P#",
        f"$A$ The lake\n\n{FIRST}\n \n\n{SECOND}",
        f"The lake\n\n{FIRST[:41]}\n{FIRST[42:]}\n\n{SECOND[:45]}\n{SECOND[46:]}",
    ],
)
def test_text_files_however_they_mark_paragraphs(tmp_path, saved):
    (tmp_path / "a.TXT").write_bytes(saved.encode())
    document = read_document(tmp_path / "a.TXT", "en")
    paragraphs = [(paragraph.text, paragraph.kind, paragraph.opens_article) for paragraph in document.paragraphs]
    assert paragraphs == [("The lake", "heading", True), (FIRST, "body", False), (SECOND, "body", False)]
