"""The answers whose likelihood guides REPLUG: the data's, or a model's, written once."""

from collections.abc import Sequence
from functools import partial

from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import CachedMap, TextFunction, text_batches
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.language_model import LanguageModel
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.english import stems

_CONTEXT_CHARACTERS = 1200
_BATCH = (40_000, 16)  # characters and prompts


def prompt(passage: str, query: str) -> str:
    return f"{passage}\n\nQuestion: {query}\nAnswer:"


def context(spans: Sequence[str], query: str) -> str:
    """The spans of a positive that have most of the query's words, in their order."""
    wanted, chosen, length = set(stems(query)), list[int](), 0
    for place in sorted(range(len(spans)), key=lambda own: -len(wanted.intersection(stems(spans[own])))):
        if chosen and length + len(spans[place]) > _CONTEXT_CHARACTERS:
            break
        chosen.append(place)
        length += len(spans[place])
    return " ".join(spans[place] for place in sorted(chosen))


def _writer(model: ModelRef, gpu: bool) -> TextFunction:
    return LanguageModel(model, "cuda" if gpu else "cpu").answers


def written_answers(prompts: Sequence[str], name: str, kept: Location, stages: StageRunner) -> list[str]:
    store = CachedMap(kept / digest(name, (model := find_model(name)).revision))
    if missing := store.missing(prompts):
        store.make(
            "Writing answers",
            stages,
            model.source,
            partial(_writer, model, stages.gpus > 0),
            list(text_batches(missing, *_BATCH)),
        )
    return store.read(prompts)
