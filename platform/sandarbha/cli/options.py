"""Arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Context, Option, echo

from sandarbha.errors import UserError
from sandarbha.runtime.devices import gpus_hidden

Text = str | None  # the type of an option that may be left out
Texts = list[str] | None  # and of one that may also be repeated
TRANSLATOR_HELP = "A translation model's name or folder, `openai:MODEL@URL`, `google`, or a LibreTranslate URL."


def _hide_gpus(context: Context, choice: int | str | None) -> int | str | None:
    """With `--gpus 0` or `--device cpu`, hide the GPUs from all that the command runs, such as OCR and metrics."""
    if choice in (0, "cpu"):
        context.with_resource(gpus_hidden())
    return choice


CorpusFolder = Annotated[str, Argument(help="A corpus folder from `corpus build`.")]
Engine = Annotated[Literal["tesseract", "vision"], Option(help="The OCR engine. Vision needs GOOGLE_VISION_API_KEY.")]
ForceOcr = Annotated[bool, Option("--force-ocr", help="Use OCR even where a PDF has usable text of its own.")]
Model = Annotated[str, Option(help="The sentence-transformers model that compares texts, by name or folder.")]
Beam = Annotated[int, Option(help="The width of the translator's beam search.")]
PrecisionName = Literal["auto", "int8", "float16", "bfloat16", "float32"]
Precision = Annotated[PrecisionName, Option(help="The number type. `auto` is int8 on a CPU, half precision on a GPU.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    Option(callback=_hide_gpus, help="Where to translate. `auto` is a GPU if there is one."),
]
AsJson = Annotated[bool, Option("--json", help="Print the results as JSON.")]
IndexFolder = Annotated[str, Argument(help="A folder from `index build`.")]
Translator = Annotated[Text, Option(help=TRANSLATOR_HELP)]
Iast = Annotated[bool, Option("--iast", help="Show the verses in Latin letters (IAST).")]
Devanagari = Annotated[bool, Option("--devanagari", help="Show the verses in Devanagari.")]
Glosses = Annotated[bool, Option(help="Give machine-made English for each word, from the index's lexicon.")]
Translate = Annotated[
    bool | None,
    Option("--translate/--no-translate", help="Translate the verses shown. On the query route, off by default."),
]
HoldVocabulary = Annotated[
    bool, Option("--hold-vocabulary", help="On the query route, hold the translator to the collection's own words.")
]
Cpus = Annotated[int | None, Option(min=1, help="How many CPUs to use. By default, all.")]
Gpus = Annotated[int | None, Option(min=0, callback=_hide_gpus, help="How many GPUs to use. By default, all.")]
Overrides = Annotated[Texts, Argument(help="Changes to the config file, as key=value, such as training.epochs=3.")]
Columns = Annotated[Texts, Option("--column", help="Your table's name for a field, as text=shloka. May be repeated.")]

# What --column accepts before the `=`, and the readers' name for each.
_FIELDS = {name: name for name in ("id", "text", "title", "chapter", "verse", "query", "label", "book", "translation")}
_FIELDS |= {"document": "text", "query-id": "query id"}


def parse_columns(options: Texts) -> dict[str, str]:
    """Turn `--column FIELD=NAME` options, which may hold several with commas, into a map from field to column name."""
    pairs = [pair.partition("=") for option in options or () for pair in option.split(",")]
    if invalid := [field for field, _, name in pairs if field.strip().lower() not in _FIELDS or not name.strip()]:
        raise UserError(f"--column {invalid[0]}: write FIELD=NAME, with one of {', '.join(_FIELDS)}.")
    return {_FIELDS[field.strip().lower()]: name for field, _, name in pairs}


def warn_unused(where: str, **is_unused: object) -> None:
    """Say that some options have no effect. They are not refused, since scripts that give them have always worked."""
    for name in (name for name, value in is_unused.items() if value):
        echo(f"--{name.replace('_', '-')} has no effect {where}.", err=True)
