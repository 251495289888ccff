"""The `read` command."""

from typing import Annotated, Any

from typer import Argument, Option

from sandarbha.cli.options import (
    AsJson,
    Devanagari,
    Glosses,
    Iast,
    IndexFolder,
    Text,
    Translate,
    Translator,
    warn_unused,
)
from sandarbha.cli.verses import print_reading
from sandarbha.evaluation.tables import to_json


def read(
    index: IndexFolder,
    reference: Annotated[list[str], Argument(help="A chapter, a verse or a range, as 4.8, 4.8.12 or 4.8.12-15.")],
    context: Annotated[int, Option(min=0, help="How many more verses to show on each side.")] = 0,
    query: Annotated[Text, Option(help="A query, whose words are marked in the verses.")] = None,
    iast: Iast = False,
    devanagari: Devanagari = False,
    glosses: Glosses = True,
    translate: Translate = None,
    translator: Translator = None,
    as_json: AsJson = False,
) -> None:
    """Show a chapter or some of its verses, with English for each word."""
    from sandarbha.workflows import open_index

    warn_unused("beside --iast", devanagari=devanagari and iast)
    warn_unused("beside --no-translate", translator=translator and translate is False)
    opened = open_index(index, translator=translator)
    shown: dict[str, Any] = {"iast": iast, "devanagari": devanagari, "glosses": glosses, "translate": translate}
    reading = opened.read(" ".join(reference), context=context, query=query, **shown)
    if as_json:
        print(to_json(reading))
    else:
        print_reading(reading, index, [opened.gloss_note] if glosses else [])
