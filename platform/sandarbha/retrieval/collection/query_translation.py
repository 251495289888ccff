"""Translate English queries into a collection's language, and hold them to its vocabulary if asked.

Holding follows Bi et al., "Constraint Translation Candidates" (2020): a word that no document has cannot help a search.
A local model is kept from writing any token that the collection's words lack, and so must find other words. A service
cannot be steered so, and the words that the collection lacks are taken out of its translation.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from sandarbha.files.cache import Cache, user_cache
from sandarbha.files.digest import digest
from sandarbha.models.translators.cached import OpenTranslator, translation_cache_key
from sandarbha.models.translators.services import is_service
from sandarbha.text.english import split_words
from sandarbha.text.phonetic_keys import phonetic_key

log = logging.getLogger(__name__)

_ENDING_LETTERS, _MIN_STEM_LETTERS = 2, 4  # of a word's key. Its ending may differ, by inflection or by sandhi
_REMEMBERED_QUERIES = 16  # one search may ask twice, and should warn once


class QueryTranslator:
    """Call it with an English query. The translator is opened only when the user's cache lacks the translation.

    That cache is used since an index may be read-only. `held_to` gives the collection's texts, if they are to hold it.
    """

    def __init__(
        self, name: str, language: str, open_translator: OpenTranslator, held_to: Callable[[], Iterable[str]] | None
    ) -> None:
        self._name, self._language, self._open_translator, self._held_to = name, language, open_translator, held_to
        self.is_held = held_to is not None
        self._is_steered = self.is_held and not is_service(name)
        self._remembered = lru_cache(_REMEMBERED_QUERIES)(self._translate)

    @cached_property
    def _vocabulary(self) -> tuple[str, ...]:
        texts = self._held_to() if self._held_to else ()
        return tuple(sorted({word for text in texts for word in split_words(text)}))

    @cached_property
    def _cache(self) -> Cache:
        """Not opened until there is a query, since an endpoint may have to be asked for its model."""
        key = translation_cache_key(self._name, "en", self._language)
        return user_cache(f"queries/{digest(key, self._vocabulary) if self._is_steered else key}")

    @cached_property
    def _translator(self) -> Callable[..., Sequence[str]]:
        options = {"vocabulary": self._vocabulary} if self._is_steered else {}
        return self._open_translator(self._name, "en", self._language, **options)

    def _key(self, word: str) -> str:
        return phonetic_key(word, self._language == "sa") or word.casefold()

    @cached_property
    def _keys(self) -> str:
        return "\n".join(map(self._key, self._vocabulary))

    def _is_in_collection(self, word: str) -> bool:
        """Whether its stem sounds anywhere in the collection, since a compound or sandhi may have joined it to more."""
        key = self._key(word)
        return key[: max(_MIN_STEM_LETTERS, len(key) - _ENDING_LETTERS)] in self._keys

    def _translate(self, query: str) -> str:
        self._cache.get_or_compute(key := digest(query), lambda: self._translator([query])[0].encode())
        translation = self._cache.file(key).read_text()
        if self._is_steered or not self.is_held:
            return translation
        words = split_words(translation)
        if lacking := [word for word in dict.fromkeys(words) if not self._is_in_collection(word)]:
            log.warning(
                "Left out of the translation of %r, as the collection lacks them: %s.", query, ", ".join(lacking)
            )
        return " ".join(word for word in words if word not in lacking)

    def __call__(self, query: str) -> str:
        """The query's translation. If it is held, it may be empty."""
        return self._remembered(query)
