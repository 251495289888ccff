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
_MAX_REQUESTS = 4  # to a service at once, however large the cluster is


def translation_cache_key(translator: str, source: str, target: str) -> str:
    """The name of the cache for a translator and direction. It changes with a model's revision."""
    return digest(translator, "" if is_service(translator) else find_model(translator).revision, source, target)


def translate_cached(
    texts: Sequence[str], translator: str, ends: tuple[str, str], open_: OpenTranslator, kept: Location, on: LazyCluster
) -> list[str]:
    """Translate texts on a cluster, reusing and adding to the translations that are cached in a folder.

    The pair of strings is the source and the target language's code. Each worker opens the translator for itself.
    """
    translations = CachedMap(kept / translation_cache_key(translator, *ends))
    if missing := translations.missing(texts):
        is_remote = is_service(translator)
        stages = StageRunner(min(_MAX_REQUESTS, on.stages.cpus or _MAX_REQUESTS), gpus=0) if is_remote else on.stages
        batches = list(text_batches(missing, *(_SERVICE_BATCH if is_remote else _MODEL_BATCH)))
        translations.make("Translating", stages, translator, partial(open_, translator, *ends), batches)
    return translations.read(texts)
