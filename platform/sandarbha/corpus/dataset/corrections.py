"""A person's corrections: a CSV with the columns id, action, language and text."""

from dataclasses import dataclass

from sandarbha.errors import UserError
from sandarbha.files.digest import record_text
from sandarbha.files.location import Location
from sandarbha.files.tables import TableRow, read_table
from sandarbha.text.languages import LANGUAGES, find_language

CORRECTIONS_FILE, _GIVEN = "corrections.csv", "corrections.given.csv"


@dataclass(frozen=True)
class Correction:
    """With no text it drops: one language's text if it names one, else the whole row."""

    place: str  # its file and row
    id: str
    language: str | None
    text: str | None

    @property
    def anchor(self) -> str:
        """An id without its issue's name, which changes when files are moved."""
        return self.id.rpartition("/")[2].lower()

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("Correction", place=self.place, id=self.id, language=self.language, text=self.text)


def _correction(file: Location, row: TableRow) -> Correction:
    where, action, language = f"{file}, row {row.number}", row["action"].lower(), find_language(row["language"])
    if not row["id"]:
        raise UserError(f"{where}: has no id. Copy it from the report or from the paragraphs table.")
    if action not in ("fix", "drop"):
        raise UserError(f"{where}: unknown action {row['action']!r}. Use fix or drop.")
    if not language and (row["language"] or action == "fix"):
        raise UserError(f"{where}: unknown language {row['language']!r}. Use one of: {', '.join(LANGUAGES)}.")
    if action == "fix" and not row["text"]:
        raise UserError(f"{where}: a fix needs its text. To remove a text, use drop.")
    text = " ".join(row["text"].split()) if action == "fix" else None
    return Correction(f"{file.name}, row {row.number}", row["id"], language.code if language else None, text)


def read_corrections(*files: Location) -> list[Correction]:
    corrections: dict[tuple[str, str | None], Correction] = {}
    for file in files:
        for row in read_table(file, {"id", "action"}.issubset, "id and action"):
            correction = _correction(file, row)
            earlier = corrections.setdefault((correction.anchor, correction.language), correction)
            if earlier.text != correction.text:
                raise UserError(f"{file}, row {row.number}: corrects the same text as {earlier.place}. Keep one.")
    return list(corrections.values())


def corrections_for(folder: Location, given: Location | None) -> list[Correction]:
    """A given file is copied beside the folder's own, where later builds find it, until another is given."""
    own = [folder / CORRECTIONS_FILE] if (folder / CORRECTIONS_FILE).is_file() else []
    if given and given not in own:
        read_corrections(*own, given)
        (folder / _GIVEN).write(given.read())
    return read_corrections(*own, *([folder / _GIVEN] if (folder / _GIVEN).is_file() else []))
