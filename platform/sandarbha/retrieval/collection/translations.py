"""English for a collection's passages, from the user's files or a translator, and the other way for queries."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate

from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache_folder
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import TextFunction
from sandarbha.models.translators.cached import OpenTranslator, translation_cache_key
from sandarbha.retrieval.collection.documents import Text
from sandarbha.retrieval.collection.reader import some
from sandarbha.retrieval.collection.verses import Passage
from sandarbha.text.romanisation import is_roman
from sandarbha.text.sentences import split_sentences

log = logging.getLogger(__name__)


def _places(passages: Sequence[Passage], english: Sequence[Passage]) -> tuple[list[int], list[str]]:
    """The passage that each piece of English goes with: by reference, else line for line, else by position."""
    first = {own.reference: place for place, own in reversed(list(enumerate(passages))) if own.reference}
    if all(own.reference in first for own in english):
        return [first[own.reference] for own in english], [own.text for own in english]
    if len(english) == len(passages):
        return list(range(len(english))), [own.text for own in english]
    sentences = [sentence for own in english for sentence in split_sentences(own.text)]
    ends, own_ends = list(accumulate(len(own.text) for own in passages)), list(accumulate(map(len, sentences)))
    middles = ((end - len(own) / 2) / own_ends[-1] for end, own in zip(own_ends, sentences, strict=True))
    return [bisect_right(ends, middle * ends[-1]) for middle in middles], sentences


def _with_english(text: Text, english: Sequence[str]) -> Text:
    return replace(text, passages=[replace(a, translation=b) for a, b in zip(text.passages, english, strict=True)])


def with_supplied(texts: Sequence[Text], supplied: Sequence[Text]) -> list[Text]:
    by_id, done = {own.id: own for own in supplied}, []
    if supplied and not is_roman(" ".join(each.text for own in supplied[:100] for each in own.passages)):
        raise UserError(f"{supplied[0].source}: is not in English. Name its column, as in --column translation=NAME.")
    for text in texts:
        if own := by_id.pop(text.id, None):
            parts: list[list[str]] = [[] for _ in text.passages]
            for place, piece in zip(*_places(text.passages, own.passages), strict=True):
                parts[place].append(piece)
            text = _with_english(text, [" ".join(part) for part in parts])
        done.append(text)
    if by_id:
        log.warning("%s: translates documents that the collection lacks: %s.", supplied[0].source, some(list(by_id)))
    return done


def with_translations(
    texts: Sequence[Text], language: str, translate: Callable[[Sequence[str]], list[str]] | None
) -> list[Text]:
    """Those that have no English yet get it from `translate`."""
    lacking = {text.id: text.plain(language) for text in texts if not any(own.translation for own in text.passages)}
    if not lacking:
        return list(texts)
    if translate is None:
        raise UserError(f"No translation for {some(list(lacking))}. Add to --translations, or give --translator.")
    english = iter(translate([plain for own in lacking.values() for plain in own]))
    return [_with_english(own, [next(english) for _ in own.passages]) if own.id in lacking else own for own in texts]


class QueryTranslator:
    """Its cache is the user's, as an index may be read-only."""

    def __init__(self, translator: str, language: str, open_: OpenTranslator) -> None:
        self._open = partial(open_, translator, "en", language)
        self._folder = Location.of(user_cache_folder() / "queries" / translation_cache_key(translator, "en", language))

    @cached_property
    def _translate(self) -> TextFunction:
        return self._open()

    def __call__(self, query: str) -> str:
        if not (file := self._folder / digest(query)).is_file():
            file.write(self._translate([query])[0].encode())
        return file.read_text()
