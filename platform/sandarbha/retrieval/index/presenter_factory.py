"""Give each search or reading a `Presenter`, with the index's glosser and translator."""

import logging
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

from sandarbha.errors import UserError
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.collection.translations import verse_translator
from sandarbha.retrieval.glosses.glosser import Glosser
from sandarbha.retrieval.index.document_store import DocumentStore
from sandarbha.retrieval.index.highlighting import Highlighter
from sandarbha.retrieval.index.presenting import Presenter
from sandarbha.retrieval.index.references import Contents
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.text.romanisation import in_devanagari, in_iast

log = logging.getLogger(__name__)

_GLOSS_NOTE = "Glosses are machine-made, word by word, and some are wrong. They are not a translation."
_STEMS_NOTE = "This index's lexicon keeps only stems, so some glosses are cut short. A newly trained one keeps words."
_NO_LEXICON_NOTE = "There are no glosses, since the index was built without --lexicon."


class PresenterFactory:
    """Makes a `Presenter` for each search or reading. The glosser and the translator open when first needed."""

    def __init__(
        self,
        store: DocumentStore,
        contents: Contents,
        lexicon: Lexicon | None,
        config: Mapping[str, Any],
        translator: str | None,
        open_translator: OpenTranslator,
    ) -> None:
        self._store, self._lexicon, self._language = store, lexicon, config["language"]
        self._contents = contents
        self._is_for_queries = config["route"] == "query"
        self._has_machine_translations = config["route"] == "document" and bool(config["translator"])
        translator = translator or (config["translator"] if self._is_for_queries else None)
        if translator and self._language == "en" and not self._is_for_queries:
            log.warning("The collection is in English, so the translator is not used.")
        translator = None if self._language == "en" else translator
        self._translator = verse_translator(translator, self._language, open_translator) if translator else None

    @property
    def gloss_note(self) -> str:
        """What a reader should be told about the glosses."""
        if not self._lexicon:
            return _NO_LEXICON_NOTE
        return _GLOSS_NOTE if self._lexicon.words else f"{_GLOSS_NOTE} {_STEMS_NOTE}"

    @cached_property
    def _glosser(self) -> Glosser | None:
        return Glosser(self._lexicon, self._language) if self._lexicon else None

    def _translate(self, translator: Callable[[list[str]], list[str]], texts: list[str]) -> list[str]:
        try:
            return translator(texts)
        except UserError as error:
            if not self._is_for_queries:
                raise
            # It was chosen to translate from English, and many models go only one way.
            log.warning("The verses are shown without a translation. %s", error)
            return [""] * len(texts)

    def make(
        self, iast: bool, devanagari: bool, glosses: bool, translate: bool | None, highlighter: Highlighter | None
    ) -> Presenter:
        """A presenter for the options of `Index.read`."""
        translate = not self._is_for_queries if translate is None else translate
        return Presenter(
            self._store,
            self._contents,
            self._language,
            highlighter,
            transliterate=in_iast if iast else in_devanagari if devanagari else None,
            glosser=self._glosser if glosses else None,
            translate=partial(self._translate, self._translator) if translate and self._translator else None,
            has_machine_translations=self._has_machine_translations,
        )
