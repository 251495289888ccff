"""The translation graph: a route for each pair of languages, and the step that holds a translator."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, permutations

import regex

from sandarbha.errors import DirectionError
from sandarbha.models.translators import open_engine
from sandarbha.models.translators.engine import Decoding, EngineOutput, TranslationEngine
from sandarbha.models.translators.services import is_service
from sandarbha.serving.settings import TranslatorModel
from sandarbha.serving.steps.calls import Ask, Host, Refusal, shown_name, wait
from sandarbha.text.languages import LANGUAGES, get_direction, get_language
from sandarbha.translation.inference.translator import EngineTranslator, Translation

Routes = Mapping[str, list[tuple[str, str]]]  # by direction: each leg's deployment and direction

_PIVOT = "en"
_WARMED_DIRECTIONS = 12
_MARKUP = regex.compile(
    r"""(?is)<(script|style|code|pre|textarea)(?=[\s>]).*?(?:</\1\s*>|$)"""
    r"""|<(\w++)[^<>]*\stranslate=["']?no.*?(?:</\2\s*>|$)"""
    r"""|<!--.*?(?:-->|$)|<[a-z/!?](?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*+>|&\#\d{10,};?"""
)


def directions_of(own: TranslatorModel) -> list[str]:
    """Those that are asked for must be there. No weights are read."""
    found, refusal = [], None
    for direction in own.directions or map("-".join, permutations(LANGUAGES, 2)):
        try:
            open_engine(own.model, get_direction(direction), Decoding(own.beam))
            found.append(direction)
        except DirectionError as error:
            refusal = error
    if refusal and (own.directions or not found):
        raise refusal
    return found


def find_routes(directions: Mapping[str, Sequence[str]]) -> Routes:
    """`directions` are each deployment's. A pair that none has goes through English."""
    routes = {own: [(name, own)] for name, each in reversed(list(directions.items())) for own in each}
    for source, target in permutations(LANGUAGES, 2):
        if (first := routes.get(f"{source}-{_PIVOT}")) and (second := routes.get(f"{_PIVOT}-{target}")):
            routes.setdefault(f"{source}-{target}", first + second)
    return routes


def targets_by_source(routes: Routes) -> dict[str, list[str]]:
    """A language that is only written has no targets."""
    codes = [code for code in LANGUAGES if any(code in own.split("-") for own in routes)]
    return {source: [target for target in codes if f"{source}-{target}" in routes] for source in codes}


async def translate(
    ask: Ask, routes: Routes, texts: list[str], source: str, target: str
) -> tuple[list[Translation], list[str]]:
    """With the models that were used."""
    done, models = [Translation(text, []) for text in texts], []
    if source != target and f"{source}-{target}" not in routes:
        names = (f"{get_language(code).name} ({code})" for code in (target, source))
        raise Refusal(400, "{} is not available as a target language from {}. See /languages.".format(*names))
    for deployment, direction in routes.get(f"{source}-{target}", ()):
        model, written = await ask(deployment, direction, [own.text for own in done])
        done = [replace(new, flags=old.flags + new.flags) for old, new in zip(done, written, strict=True)]
        models.append(model)
    return done, models


class Markup:
    """HTML whose text is translated, and whose tags stay as they are."""

    def __init__(self, page: str) -> None:
        tags = list(_MARKUP.finditer(page))
        ends = [0, *(end for own in tags for end in own.span()), len(page)]
        self._tags = [*(own[0] for own in tags), ""]
        between = (page[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
        self.texts = [regex.sub(r"[ \t\r\n]+", " ", html.unescape(own)) for own in between]

    def with_texts(self, texts: Sequence[str]) -> str:
        return "".join(html.escape(own, quote=False) + tag for own, tag in zip(texts, self._tags, strict=True))


@dataclass
class _SharedEngine:
    """Its pieces join those of other requests."""

    takes_paragraphs: bool
    limit: int
    engine: TranslationEngine
    host: Host

    def size(self, text: str) -> int:
        return self.engine.size(text)

    def translate(self, pieces: Sequence[str]) -> list[EngineOutput]:
        return wait(lambda: self.host.batched(_translated, [(self.engine, own) for own in pieces]))


def _translated(items: list[tuple[TranslationEngine, str]]) -> list[EngineOutput]:
    done: dict[int, EngineOutput] = {}
    for engine, own in groupby(sorted(range(len(items)), key=lambda n: id(items[n][0])), lambda n: items[n][0]):
        done.update(zip(places := list(own), engine.translate([items[n][1] for n in places]), strict=True))
    return [done[place] for place in range(len(items))]


class Translating:
    batches_at_once = 2  # CTranslate2 gives each a core

    def __init__(self, own: TranslatorModel, host: Host) -> None:
        self._host, self._name, self._translators = host, shown_name(own.model), {}
        decoding = Decoding(own.beam, own.precision, threads=own.threads)
        for number, direction in enumerate(own.directions):
            engine = open_engine(own.model, get_direction(direction), decoding)
            if number < _WARMED_DIRECTIONS and not is_service(own.model):
                engine.translate(["Yes"])
            shared = _SharedEngine(engine.takes_paragraphs, engine.limit, engine, host)
            self._translators[direction] = EngineTranslator(shared)

    async def answer(self, direction: str, texts: list[str]) -> tuple[str, list[Translation]]:
        if direction not in self._translators:
            raise Refusal(503, "The translator for these languages is being replaced. Try again.")
        return self._name, await self._host.in_thread(lambda: self._translators[direction].translate(texts))
