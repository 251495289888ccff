"""Building and opening indexes, with the product's translators for the routes that translate."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sandarbha.files.location import Location
from sandarbha.models.cached_map import TextFunction
from sandarbha.retrieval import Index, IndexSettings
from sandarbha.retrieval.index.builder import write_index
from sandarbha.translation import Translator

Place = str | os.PathLike[str]


def open_translator(model: str, source: str, target: str, threads: int | None = None) -> TextFunction:
    translator = Translator(model, source, target, threads=threads)
    return lambda texts: [own.text for own in translator.translate(texts)]


def build_index(sources: Place | Sequence[Place], out: Place, settings: IndexSettings | None = None) -> dict[str, Any]:
    """Build an index, or add to the one in `out`. Returns its manifest."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    return write_index(listed, Location.of(out), settings or IndexSettings(), partial(open_translator, threads=1))


def open_index(
    folder: Place,
    *,
    scorers: Mapping[str, float] | None = None,
    models: Sequence[str] = (),
    translator: str | None = None,
) -> Index:
    """`scorers` has a weight for each to use. `models` names a reranker, or the index's own model where it is now."""
    return Index(Location.of(folder), scorers, models, translator, open_translator)
