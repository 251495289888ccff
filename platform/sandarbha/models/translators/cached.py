"""Translating many texts through Ray Data, each only once."""

from collections.abc import Callable, Sequence
from functools import partial

from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import CachedMap, LazyCluster, TextFunction, text_batches
from sandarbha.models.hub import find_model
from sandarbha.models.translators.services import is_service
from sandarbha.runtime.stages import StageRunner

OpenTranslator = Callable[[str, str, str], TextFunction]  # from a model's name, a source and a target

_SERVICE_BATCH = (1800, 32)  # characters and texts. It is one request, so a failure costs nothing that was paid for
_MODEL_BATCH = (20_000, 256)


def translation_cache_key(translator: str, source: str, target: str) -> str:
    return digest(translator, "" if is_service(translator) else find_model(translator).revision, source, target)


def translate_cached(
    texts: Sequence[str], translator: str, ends: tuple[str, str], open_: OpenTranslator, kept: Location, on: LazyCluster
) -> list[str]:
    """`ends` is the source and the target."""
    store = CachedMap(kept / translation_cache_key(translator, *ends))
    if missing := store.missing(texts):
        by_service = is_service(translator)
        stages = StageRunner(min(4, on.stages.cpus or 4), 0) if by_service else on.stages
        parts = list(text_batches(missing, *(_SERVICE_BATCH if by_service else _MODEL_BATCH)))
        store.make("Translating", stages, translator, partial(open_, translator, *ends), parts)
    return store.read(texts)
