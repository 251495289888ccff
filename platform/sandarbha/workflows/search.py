"""Build and open search indexes, giving them a translator for the scorers that need one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sandarbha.files.location import Location, StrPath, as_list
from sandarbha.retrieval import Index, IndexSettings
from sandarbha.retrieval.index.builder import write_index
from sandarbha.retrieval.versions import Manifest
from sandarbha.translation import Translator


def open_translator(model: str, source: str, target: str, threads: int | None = None) -> Callable[..., list[str]]:
    """Load a translator as a function from texts to their translations, for the products that cannot import it."""
    translator = Translator(model, source, target, threads=threads)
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
) -> Index:
    """Open an index for searching.

    `scorers` has a weight for each scorer to use. `models` names a reranker, or the index's own model if it has
    moved. `translator` translates queries on the query route, and on the others the verses that have no English.
    """
    return Index(Location.of(folder), scorers, as_list(models), translator, open_translator)
