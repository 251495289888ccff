"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Option

from sandarbha.errors import UserError

Engine = Annotated[Literal["tesseract", "vision"], Option(help="The OCR engine. Vision needs GOOGLE_VISION_API_KEY.")]
ForceOcr = Annotated[bool, Option("--force-ocr", help="Use OCR even where a PDF's text layer is sound.")]
Model = Annotated[str, Option(help="A sentence-transformers model, by name or folder.")]
Beam = Annotated[int, Option(help="The width of the beam search.")]
Precision = Annotated[
    Literal["auto", "int8", "float16", "bfloat16", "float32"],
    Option(help="By default, int8 on a CPU and half precision on a GPU."),
]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="By default, a GPU if there is one.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
Cpus = Annotated[int | None, Option(min=1, help="CPUs to use. By default, all.")]
Gpus = Annotated[int | None, Option(min=0, help="GPUs to use. By default, all.")]
TRANSLATOR_HELP = "A translator's name or folder, `google`, or a LibreTranslate URL."
Several = list[str] | None
Columns = Annotated[
    Several, Option("--column", help="Your name for a table's column, as in text=shloka. May be repeated.")
]

_FIELDS = {own: own for own in ("id", "text", "title", "chapter", "verse", "query", "label", "book", "translation")}
_FIELDS |= {"document": "text", "query-id": "query id"}


def named_columns(given: list[str] | None) -> dict[str, str]:
    parts = [own.partition("=") for each in given or () for own in each.split(",")]
    if wrong := [field for field, _, name in parts if field.strip().lower() not in _FIELDS or not name.strip()]:
        raise UserError(f"--column {wrong[0]}: write FIELD=NAME, with one of {', '.join(_FIELDS)}.")
    return {_FIELDS[field.strip().lower()]: name for field, _, name in parts}
