"""The `lexicon`, `index` and `search` commands."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from sandarbha.cli.options import TRANSLATOR_HELP, AsJson, Columns, Cpus, Gpus, Several, named_columns
from sandarbha.errors import UserError
from sandarbha.evaluation.tables import to_json

if TYPE_CHECKING:
    from sandarbha.retrieval import Hit

lexicon_app = typer.Typer(no_args_is_help=True, help="Learn which English words go with an Indic language's.")
index_app = typer.Typer(no_args_is_help=True, help="Make texts searchable in English.")

Scheme = Annotated[
    Literal["iast", "hk", "itrans", "slp1"] | None,
    Option(case_sensitive=False, help="The scheme of Sanskrit in Latin letters. By default, it is detected."),
]
Translator = Annotated[str | None, Option(help=TRANSLATOR_HELP)]


@lexicon_app.command()
def train(
    pairs: Annotated[str, Argument(help="Parallel text: a table, Moses files, or a built corpus.")],
    out: Annotated[str, Option(help="The lexicon's folder.")],
    language: Annotated[str | None, Option(help="The Indic language, if the text has several.")] = None,
    scheme: Scheme = None,
) -> None:
    """Learn a lexicon from English beside Sanskrit or another Indic language. Only train rows are used."""
    from sandarbha.retrieval import train_lexicon

    manifest = train_lexicon(pairs, out, language=language, scheme=scheme)
    for reason, count in manifest["left_out"].items():
        typer.echo(f"Rows left out ({reason}): {count:,}", err=True)
    print(f"{manifest['counts']['terms']:,} English words, from {manifest['counts']['pairs']:,} pairs.")


@index_app.command()
def build(
    corpus: Annotated[list[str], Argument(help="Text files, PDFs, CSV or JSON Lines, or folders of them or BEIR's.")],
    out: Annotated[str, Option(help="The index's folder. If it holds an index, the documents are added.")],
    lexicon: Annotated[str | None, Option(help="A folder from `lexicon train`.")] = None,
    model: Annotated[Several, Option(help="A bi-encoder, a ColBERT or a cross-encoder. May be repeated.")] = None,
    route: Annotated[
        Literal["direct", "document", "query"] | None, Option(help="What is translated. By default, nothing.")
    ] = None,
    translator: Translator = None,
    translations: Annotated[str | None, Option(help="The documents in English, under the same ids.")] = None,
    language: Annotated[str | None, Option(help="By default, the lexicon's, or else Sanskrit.")] = None,
    scheme: Scheme = None,
    split: Annotated[str | None, Option(help="A regular expression for the lines that open a chapter.")] = None,
    column: Columns = None,
    pooling: Annotated[Literal["cls", "mean"] | None, Option(help="In place of the model's own.")] = None,
    span_characters: Annotated[int | None, Option(help="How much a model reads at once. By default, 300.")] = None,
    approximate: Annotated[
        bool | None, Option("--approximate/--exact", help="How FAISS searches. By default, as the size suits.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Drop the documents and settings that the index has.")] = False,
    cpus: Cpus = None,
    gpus: Gpus = None,
) -> None:
    """Index a collection, or add to an index."""
    from sandarbha.cli.logs import native_output_logged
    from sandarbha.files.configs import validate_config
    from sandarbha.retrieval import IndexSettings
    from sandarbha.workflows import build_index

    reading = {"language": language, "scheme": scheme, "split": split, "columns": named_columns(column)}
    translating = {"route": route, "translator": translator, "translations": translations}
    models = {"models": model or [], "pooling": pooling, "span_characters": span_characters, "approximate": approximate}
    given = {"lexicon": lexicon, "fresh": fresh, "cpus": cpus, "gpus": gpus, **reading, **translating, **models}
    settings = validate_config(IndexSettings, given, "Options")
    with native_output_logged():
        counts = build_index(corpus, out, settings)["counts"]
    print(f"{counts['documents']:,} documents, {counts['passages']:,} passages.")


def _weights(scorers: list[str]) -> dict[str, float]:
    try:
        parts = (own.strip().lower().partition("=") for given in scorers for own in given.split(","))
        return {name: float(weight or 1) for name, _, weight in parts}
    except ValueError:
        raise UserError("Write each scorer as a name, or with its weight, as in dense=0.5.") from None


def _marked(text: str, marks: list[tuple[int, int]], on_terminal: bool) -> str:
    text = "".join(letter if letter >= " " and not "\x7f" <= letter <= "\x9f" else " " for letter in text)
    for start, end in reversed(marks):
        word = typer.style(text[start:end], fg="yellow", bold=True) if on_terminal else f"**{text[start:end]}**"
        text = text[:start] + word + text[end:]
    return text


def _show(hits: "list[Hit]") -> None:
    on_terminal = sys.stdout.isatty()
    for rank, hit in enumerate(hits, 1):
        print(_marked(f"{rank}. {hit.id}  {hit.title}".strip(), [], on_terminal), f" (score {hit.score:.2f})")
        for verse in hit.verses:
            reference = f"[{verse.reference}] " if verse.reference else ""
            print(f"   {_marked(reference, [], on_terminal)}{_marked(verse.text, verse.marks, on_terminal)}")
            if verse.translation:
                print(f"   {' ' * len(reference)}{_marked(verse.translation, verse.translation_marks, on_terminal)}")
        print()


def search(
    index: Annotated[str, Argument(help="A folder from `index build`.")],
    query: Annotated[str | None, Argument(help="A question in English, or words of the text in any script.")] = None,
    queries: Annotated[str | None, Option(help="Many queries: JSON Lines with _id and text, or a CSV.")] = None,
    run: Annotated[str | None, Option(help="With --queries: the TREC run to write.")] = None,
    top: Annotated[int | None, Option(min=1, help="How many documents. By default 10, or 100 in a run.")] = None,
    verses: Annotated[int, Option(min=0, help="How many verses of each.")] = 2,
    iast: Annotated[bool, Option("--iast", help="Show the verses in IAST.")] = False,
    devanagari: Annotated[bool, Option("--devanagari", help="Show them in Devanagari.")] = False,
    scorer: Annotated[
        Several, Option(help="psq, names, bm25, rank-bm25, dense, late or rerank. Repeat to fuse, as dense=0.5.")
    ] = None,
    model: Annotated[Several, Option(help="A cross-encoder to rerank with, or the index's model if it moved.")] = None,
    translator: Translator = None,
    translations: Annotated[str | None, Option(help="For the query route: the queries, translated.")] = None,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Show the documents and verses that answer a query, or write a run for many."""
    from sandarbha.files.location import Location
    from sandarbha.retrieval.evaluation.judgements import read_queries, write_run
    from sandarbha.retrieval.evaluation.runs import rank_all
    from sandarbha.workflows import open_index

    if (query is None) == (queries is None) or (queries is None) != (run is None) or (translations and not queries):
        raise UserError("Give one query, or give --queries FILE and --run FILE. --translations goes with --queries.")
    if run and Location.of(run) in [Location.of(own) for own in (queries, translations) if own]:
        raise UserError(f"{run}: is an input, and the run would overwrite it. Give --run another name.")
    opened = open_index(index, scorers=_weights(scorer or []), models=model or [], translator=translator)
    if queries and run:
        asked = read_queries(Location.of(queries), named_columns(column))
        supplied = read_queries(Location.of(translations), translated=True) if translations else None
        write_run(Location.of(run), rank_all(opened, asked, top or 100, supplied), "+".join(opened.scorers))
        return
    hits = opened.search(query or "", top or 10, verses=verses, iast=iast, devanagari=devanagari)
    if as_json:
        print(to_json(hits))
    else:
        _show(hits)
