"""Build, open and question search indexes, giving them a translator for the scorers that need one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sandarbha.files.location import Location, StrPath, as_list
from sandarbha.models.translators import open_engine
from sandarbha.models.translators.engine import Decoding
from sandarbha.retrieval import Answer, Index, IndexSettings
from sandarbha.retrieval.answering.answerer import answer_question
from sandarbha.retrieval.index.builder import write_index
from sandarbha.retrieval.versions import Manifest
from sandarbha.text.languages import get_direction
from sandarbha.translation.inference.translator import EngineTranslator


def open_translator(
    model: str, source: str, target: str, threads: int | None = None, vocabulary: tuple[str, ...] | None = None
) -> Callable[..., list[str]]:
    """Load a translator as a function from texts to their translations, for the products that cannot import it.

    With a `vocabulary`, a local model writes only the tokens of those words.
    """
    decoding = Decoding(threads=threads, vocabulary=vocabulary)
    translator = EngineTranslator(open_engine(model, get_direction(f"{source}-{target}"), decoding))
    return lambda texts, context=(): [translation.text for translation in translator.translate(texts, context=context)]


def build_index(sources: StrPath | Sequence[StrPath], out: StrPath, settings: IndexSettings | None = None) -> Manifest:
    """Index the documents in one or more sources, adding to any index that is in `out`. Return its manifest.

    Files of a folder that cannot be read are left out, and the manifest's `problems` says why.
    """
    settings = settings or IndexSettings()
    return write_index(as_list(sources), Location.of(out), settings, partial(open_translator, threads=1))


def open_index(
    folder: StrPath,
    *,
    scorers: Mapping[str, float] | None = None,
    models: Sequence[str] = (),
    translator: str | None = None,
    hold_vocabulary: bool = False,
) -> Index:
    """Open an index for searching.

    `scorers` has a weight for each scorer to use. `models` names a reranker, or the index's own model if it has
    moved. `translator` translates queries on the query route, and on the others the verses that have no English.
    `hold_vocabulary` holds translated queries to the collection's own words.
    """
    return Index(
        Location.of(folder), scorers, as_list(models), translator, open_translator, hold_vocabulary=hold_vocabulary
    )


def ask(
    index: Index | StrPath,
    question: str,
    model: str,
    *,
    top: int = 3,
    verses: int = 4,
    iast: bool = False,
    devanagari: bool = False,
) -> Answer:
    """Have the chat model at an endpoint (`openai:MODEL@URL`) answer from the verses that a search finds.

    It is shown the best `verses` of each of the `top` documents, leaving out weak ones. Every claim that is returned
    cites only those. If the best document is weak, the model is not asked.
    """
    opened = index if isinstance(index, Index) else open_index(index)
    return answer_question(opened, question, model, top, verses, iast, devanagari)
