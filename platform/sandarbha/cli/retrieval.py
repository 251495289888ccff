"""The `lexicon`, `index` and `search` commands."""

from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer, echo

from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import (
    AsJson,
    Columns,
    Cpus,
    Devanagari,
    Glosses,
    Gpus,
    HoldVocabulary,
    Iast,
    IndexFolder,
    Text,
    Texts,
    Translate,
    Translator,
    parse_columns,
    warn_unused,
)
from sandarbha.cli.verses import print_hits, word_notes
from sandarbha.errors import UserError
from sandarbha.evaluation.tables import to_json

lexicon_app = Typer(name="lexicon", no_args_is_help=True, help="Learn a lexicon between English and an Indic language.")
index_app = Typer(name="index", no_args_is_help=True, help="Make texts searchable in English.")

SchemeName = Literal["iast", "hk", "itrans", "slp1"]
Scheme = Annotated[SchemeName | None, Option(case_sensitive=False, help="The romanisation. By default, detected.")]
Route = Annotated[Literal["direct", "document", "query"] | None, Option(help="What to translate. By default, nothing.")]
Approximate = Annotated[bool | None, Option("--approximate/--exact", help="How FAISS searches the vectors.")]

_DEFAULT_HITS, _DEFAULT_RUN_HITS = 10, 100  # documents for one query that is shown, and for each query of a run
_DEFAULT_VERSES = 2


@lexicon_app.command()
def train(
    pairs: Annotated[str, Argument(help="Parallel text: a table, Moses files, or a built corpus.")],
    out: Annotated[str, Option(help="The folder to write the lexicon to.")],
    language: Annotated[Text, Option(help="The Indic language, if the text has several.")] = None,
    scheme: Scheme = None,
    english_model: Annotated[Text, Option(help="The encoder that relates modern words to the text's, or none.")] = None,
) -> None:
    """Learn which English words go with the words of Sanskrit or another Indic language.

    Only the train rows of the parallel text are used.
    With 5,000 pairs or more, a small English encoder is downloaded by default. Indexing and searching do not need it.
    """
    from sandarbha.retrieval import train_lexicon

    manifest = train_lexicon(pairs, out, language=language, scheme=scheme, english_model=english_model)
    for reason, count in manifest["left_out"].items():
        echo(f"Rows left out ({reason}): {count:,}", err=True)
    print(f"{manifest['counts']['terms']:,} English words, from {manifest['counts']['pairs']:,} pairs.")


@index_app.command()
def build(
    corpus: Annotated[list[str], Argument(help="Text, Word, HTML, PDF, CSV or JSON Lines files, or folders of them.")],
    out: Annotated[str, Option(help="The index's folder. If it holds an index, the documents are added to that.")],
    lexicon: Annotated[Text, Option(help="A folder from `lexicon train`, to match English words to the text.")] = None,
    model: Annotated[Texts, Option(help="A bi-encoder, a ColBERT or a cross-encoder. May be repeated.")] = None,
    route: Route = None,
    translator: Translator = None,
    translations: Annotated[Text, Option(help="The documents in English, under the same ids.")] = None,
    language: Annotated[Text, Option(help="The texts' language. By default, the lexicon's, or else Sanskrit.")] = None,
    scheme: Scheme = None,
    split: Annotated[Text, Option(help="A regular expression for the lines that open a chapter.")] = None,
    column: Columns = None,
    pooling: Annotated[Literal["cls", "mean"] | None, Option(help="Override the bi-encoder's pooling.")] = None,
    span_characters: Annotated[int | None, Option(help="How much text a model reads at once. By default, 300.")] = None,
    approximate: Approximate = None,
    fresh: Annotated[bool, Option("--fresh", help="Drop the documents and settings that the index has.")] = False,
    cpus: Cpus = None,
    gpus: Gpus = None,
) -> None:
    """Build a search index of a collection, or add to an index.

    Settings that are not given stay as the index has them.
    The document route searches an English translation of the documents, and the query route translates each query.
    Vectors are searched exactly in a small index and approximately in a large one, unless a flag chooses.
    """
    from sandarbha.files.configs import validate_config
    from sandarbha.retrieval import IndexSettings
    from sandarbha.workflows import build_index

    reading = {"language": language, "scheme": scheme, "split": split, "columns": parse_columns(column)}
    translating = {"route": route, "translator": translator, "translations": translations}
    models = {"models": model or [], "pooling": pooling, "span_characters": span_characters, "approximate": approximate}
    options = {"lexicon": lexicon, "fresh": fresh, "cpus": cpus, "gpus": gpus, **reading, **translating, **models}
    settings = validate_config(IndexSettings, options, "Options")
    with native_output_logged():
        manifest = build_index(corpus, out, settings)
    print(f"{manifest['counts']['documents']:,} documents, {manifest['counts']['passages']:,} passages.")
    warn_unused("without --model", pooling=pooling and not model)
    warn_unused("without a bi-encoder", approximate=approximate is not None and "dense" not in manifest["models"])
    warn_unused("on texts that are not Sanskrit", scheme=scheme and manifest["config"]["language"] != "sa")
    if manifest["problems"]:
        raise UserError("\n".join(manifest["problems"]))


def _parse_weights(options: list[str]) -> dict[str, float]:
    """Turn `--scorer NAME[=WEIGHT]` options, which may hold several with commas, into weights. The default is 1."""
    try:
        pairs = (pair.strip().lower().partition("=") for option in options for pair in option.split(","))
        return {name: float(weight or 1) for name, _, weight in pairs}
    except ValueError:
        raise UserError("Write each scorer as a name, or with its weight, as in dense=0.5.") from None


def search(
    index: IndexFolder,
    query: Annotated[Text, Argument(help="A question in English, words of the text, or a reference.")] = None,
    queries: Annotated[Text, Option(help="A file of many queries: JSON Lines with _id and text, or a CSV.")] = None,
    run: Annotated[Text, Option(help="With --queries: the file to write the rankings to, as a TREC run.")] = None,
    top: Annotated[int | None, Option(min=1, help="How many documents. By default 10, or 100 in a run.")] = None,
    verses: Annotated[int, Option(min=0, help="How many verses of each document to show.")] = _DEFAULT_VERSES,
    iast: Iast = False,
    devanagari: Devanagari = False,
    glosses: Glosses = True,
    translate: Translate = None,
    book: Annotated[Text, Option(help="Search only this book, such as 4 for the chapters 4.1, 4.2 and so on.")] = None,
    offset: Annotated[int, Option(min=0, help="How many of the best documents to skip, to see more.")] = 0,
    scorer: Annotated[Texts, Option(help="psq, names, bm25, rank-bm25, dense, late or rerank. Repeat to fuse.")] = None,
    model: Annotated[Texts, Option(help="A cross-encoder to rerank with, or the index's model if it moved.")] = None,
    translator: Translator = None,
    hold_vocabulary: HoldVocabulary = False,
    translations: Annotated[Text, Option(help="With --queries, on the query route: their translations.")] = None,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Show the documents and verses that answer a query, or write the rankings for a file of queries.

    The scores of several scorers are fused. Each may have a weight, as in --scorer psq --scorer dense=0.5.
    """
    from sandarbha.files.location import Location
    from sandarbha.files.result_folders import output_path
    from sandarbha.retrieval.evaluation.judgements import read_queries, write_run
    from sandarbha.retrieval.evaluation.runs import rank_all
    from sandarbha.workflows import open_index

    if (query is None) == (queries is None) or (queries is None) != (run is None) or (translations and not queries):
        raise UserError("Give one query, or give --queries FILE and --run FILE. --translations goes with --queries.")
    if run and Location.of(run) in [Location.of(file) for file in (queries, translations) if file]:
        raise UserError(f"{run}: is an input, and the run would overwrite it. Give --run another name.")
    warn_unused(
        "on a run",
        verses=run and verses != _DEFAULT_VERSES,
        iast=run and iast,
        devanagari=run and devanagari,
        json=run and as_json,
        book=run and book,
        offset=run and offset,
    )
    warn_unused("on the queries that --translations has", hold_vocabulary=hold_vocabulary and translations)
    warn_unused("without --queries", column=column and not queries)
    warn_unused("beside --iast", devanagari=devanagari and iast)
    run_file = output_path(run) if run else None
    searcher = open_index(
        index,
        scorers=_parse_weights(scorer or []),
        models=model or [],
        translator=translator,
        hold_vocabulary=hold_vocabulary,
    )
    is_for_queries = searcher.manifest["config"]["route"] == "query"
    warn_unused(
        "when no verse is translated", translator=translator and not is_for_queries and (run or translate is False)
    )
    if queries and run_file:
        query_texts = read_queries(Location.of(queries), parse_columns(column))
        translated = read_queries(Location.of(translations), translated=True) if translations else None
        rankings = rank_all(searcher, query_texts, top or _DEFAULT_RUN_HITS, translated)
        write_run(run_file, rankings, "+".join(searcher.scorers))
        return
    shown: dict[str, Any] = {"iast": iast, "devanagari": devanagari, "glosses": glosses, "translate": translate}
    hits = searcher.search(query or "", top or _DEFAULT_HITS, verses=verses, offset=offset, book=book, **shown)
    if as_json:
        print(to_json(hits))
        return
    notes = list(word_notes(searcher.explain(query or "")))
    print_hits(hits, offset + 1, index, [*notes, searcher.gloss_note] if glosses and verses and hits else notes)
