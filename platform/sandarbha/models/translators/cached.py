"""Translating many texts through Ray Data, each only once."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import regex

from sandarbha.files.arrays import chunks
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import CachedMap, LazyCluster, TextFunction, text_batches
from sandarbha.models.chat.address import is_endpoint
from sandarbha.models.chat.client import ChatClient, requests_at_once
from sandarbha.models.hub import find_model
from sandarbha.models.translators.endpoint import EndpointEngine
from sandarbha.models.translators.services import is_service
from sandarbha.runtime.stages import StageRunner

log = logging.getLogger(__name__)

# From a model's name, a source and a target, to a function of a list of texts. For texts that are parts of
# documents, the function may also be given `context`, which it passes on to `Translator.translate`.
# A local model may be opened with the keyword `vocabulary`, as `Decoding` has it.
OpenTranslator = Callable[..., Callable[..., Sequence[Any]]]

TRANSLATOR_VERSION = 2  # part of every cache's key. Raise it when a change gives other translations or flags

_SERVICE_BATCH = (1800, 32)  # characters and texts. It is one request, so a failure costs nothing that was paid for
_MODEL_BATCH = (20_000, 256)
_MAX_REQUESTS = 4  # to a service at once, however large the cluster is
_ENDPOINT_BATCH_ROUNDS = 8  # a batch keeps an endpoint busy for so many rounds of requests. A failure loses one batch
# Plain prose has no digits, signs, addresses, accents or words in capitals, which version 2 carries through.
_PLAIN_PROSE = regex.compile(
    r"(?:[a-z\s'\"()?!-]|[A-Z](?![A-Z])|[.,;:](?!\w)|[[\u0900-\u0d7f\u200c\u200d]--\d])*+", regex.V1
)


def _identity(translator: str) -> tuple[str, str]:
    """A translator's name and its revision. For an endpoint, they are its URL and the model that it has now."""
    if is_endpoint(translator):
        client = ChatClient(translator)
        return str(client.address.url), client.model
    return translator, "" if is_service(translator) else find_model(translator).revision


def translation_cache_key(translator: str, source: str, target: str) -> str:
    """The name of the cache for a translator and direction. It changes with a model's revision."""
    return digest(*_identity(translator), source, target, TRANSLATOR_VERSION)


def _with_context(texts: Sequence[str], documents: Sequence[str]) -> list[str]:
    """Pair each text with the paragraphs before it in its document, as JSON, so that both are in its cache key."""
    entries, before = [], defaultdict[str, list[str]](list)
    for text, document in zip(texts, documents, strict=True):
        entries.append(json.dumps([text, before[document] if text.strip() else []], ensure_ascii=False))
        paragraphs = [*before[document], *filter(None, map(str.strip, text.splitlines()))]
        before[document] = paragraphs[-EndpointEngine.context_paragraphs :]
    return entries


def _open_with_context(load: Callable[[], Callable[..., Sequence[Any]]]) -> TextFunction:
    """Open a translator as a function of the entries that `_with_context` makes."""
    translate = load()

    def translate_entries(entries: list[str]) -> Sequence[Any]:
        texts, context = zip(*map(json.loads, entries), strict=True)
        return translate(list(texts), context=context)

    return translate_entries


def _kept_from_version_1(texts: Sequence[str], folder: Location) -> dict[str, str]:
    """Find the translations of plain prose in a cache that has no version. They may have been paid for."""
    stored = CachedMap(folder)
    missing = set(stored.missing(texts))
    if kept := [text for text in texts if text not in missing and _PLAIN_PROSE.fullmatch(text)]:
        log.info("%d plain lines keep an earlier release's translations. To redo them, delete %s.", len(kept), folder)
    return dict(zip(kept, stored.read(kept), strict=True))


def _plan(texts: Sequence[str], model: str, stages: StageRunner) -> tuple[StageRunner, list[list[str]]]:
    """Choose how many workers translate, and group the texts into their batches."""
    if is_endpoint(model):  # one worker, which sends several requests at once
        size = _ENDPOINT_BATCH_ROUNDS * requests_at_once()
        return StageRunner(1, gpus=0), list(chunks(texts, size))
    if is_service(model):
        stages = StageRunner(min(_MAX_REQUESTS, stages.cpus or _MAX_REQUESTS), gpus=0)
    characters, count = _SERVICE_BATCH if is_service(model) else _MODEL_BATCH
    return stages, list(text_batches(texts, stages.task_scale * characters, stages.task_scale * count))


def translate_cached(
    texts: Sequence[str],
    model: str,
    codes: tuple[str, str],
    opener: OpenTranslator,
    cache: Location,
    ray: LazyCluster,
    documents: Sequence[str] = (),
) -> list[str]:
    """Translate texts on a cluster, reusing and adding to the translations that are stored in the folder `cache`.

    `model` names a translator, and `codes` are its source and target languages. Each worker calls `opener` to load it.
    `documents` names each text's document, so that an endpoint is shown the paragraphs before it. By default, each
    text stands alone.
    """
    translations = CachedMap(cache / translation_cache_key(model, *codes))
    load: Callable[[], TextFunction] = partial(opener, model, *codes)
    if documents and is_endpoint(model):
        entries, load, kept = _with_context(texts, documents), partial(_open_with_context, load), {}
    else:
        entries, kept = list(texts), _kept_from_version_1(texts, cache / digest(*_identity(model), *codes))
    pending = [entry for entry in entries if entry not in kept]
    if missing := translations.missing(pending):
        stages, batches = _plan(missing, model, ray.stages)
        translations.compute("Translating", stages, model, load, batches)
    found = kept | dict(zip(pending, translations.read(pending), strict=True))
    outputs = [found[entry] for entry in entries]
    pairs = zip(texts, outputs, strict=True)
    if same := [text for text, output in pairs if text == output and any(map(str.isalpha, text))]:
        log.warning("Texts that came back untranslated: %d, such as %r.", len(same), same[0][:80])
    return outputs
