"""Give passages their English, from the user's files or a translator."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate

from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache
from sandarbha.files.digest import digest
from sandarbha.models.translators.cached import OpenTranslator, translation_cache_key
from sandarbha.retrieval.collection.documents import SAMPLE_SIZE, Document, brief_list
from sandarbha.text.romanisation import is_roman
from sandarbha.text.sentences import split_sentences

log = logging.getLogger(__name__)

# Takes texts, their source and target languages, and the id of each one's document.
Translate = Callable[[Sequence[str], tuple[str, str], Sequence[str]], list[str]]


def _align(document: Document, english: Document) -> list[tuple[int, str]]:
    """Pair each piece of English with the index of the passage that it translates.

    Verse references decide if all of them match. Otherwise passages pair off in order if they are equally many.
    Failing both, each English sentence goes to the passage that lies as far through the document as its middle does.
    """
    by_reference = {passage.reference: index for index, passage in reversed(list(enumerate(document.passages)))}
    if all(passage.reference and passage.reference in by_reference for passage in english.passages):
        return [(by_reference[passage.reference], passage.text) for passage in english.passages]
    if len(english.passages) == len(document.passages):
        return list(enumerate(english.texts()))
    sentences = [sentence for text in english.texts() for sentence in split_sentences(text)]
    passage_ends, sentence_ends = list(accumulate(map(len, document.texts()))), list(accumulate(map(len, sentences)))
    middles = ((end - len(text) / 2) / sentence_ends[-1] for end, text in zip(sentence_ends, sentences, strict=True))
    return [(bisect_right(passage_ends, next(middles) * passage_ends[-1]), sentence) for sentence in sentences]


def _with_english(document: Document, translations: Sequence[str]) -> Document:
    pairs = zip(document.passages, translations, strict=True)
    return replace(document, passages=[replace(passage, translation=english) for passage, english in pairs])


def with_english_passages(document: Document, english: Document) -> Document:
    """Spread the text of an English document over the passages of the one that it translates."""
    pieces_by_passage: list[list[str]] = [[] for _ in document.passages]
    for index, piece in _align(document, english):
        pieces_by_passage[index].append(piece)
    return _with_english(document, [" ".join(pieces) for pieces in pieces_by_passage])


def attach_translations(documents: Sequence[Document], english: Sequence[Document]) -> list[Document]:
    """Spread the text of each English document over the passages of the document that has the same id."""
    if english and not is_roman(" ".join(text for document in english[:SAMPLE_SIZE] for text in document.texts())):
        raise UserError(f"{english[0].source}: is not in English. Name its column, as in --column translation=NAME.")
    unused, translated = {document.id: document for document in english}, []
    for document in documents:
        if translation := unused.pop(document.id, None):
            document = with_english_passages(document, translation)
        translated.append(document)
    if unused:
        log.warning("%s: translates documents that the collection lacks: %s.", english[0].source, brief_list([*unused]))
    return translated


def translate_documents(documents: Sequence[Document], language: str, translate: Translate | None) -> list[Document]:
    """Fill in the English of the documents that have none yet, with one call to `translate` for all their passages."""
    if not (pending := [document for document in documents if not any(document.translations())]):
        return list(documents)
    if translate is None:
        ids = brief_list([document.id for document in pending])
        raise UserError(f"No translation for {ids}. Add to --translations, or give --translator.")
    texts = [text for document in pending for text in document.plain_texts(language)]
    english = iter(translate(texts, (language, "en"), [document.id for document in pending for _ in document.passages]))
    by_id = {document.id: _with_english(document, [next(english) for _ in document.passages]) for document in pending}
    return [by_id.get(document.id, document) for document in documents]


def verse_translator(
    translator: str, language: str, open_translator: OpenTranslator
) -> Callable[[list[str]], list[str]]:
    """A function that translates passages from `language` into English, and opens the translator only when it must.

    Translations are kept in the user's cache, as those of queries are. A passage that comes back as it was, as when a
    model declines, gets an empty one, and is tried again next time.
    """
    open_cache = cache(lambda: user_cache(f"verses/{translation_cache_key(translator, language, 'en')}"))
    open_once = cache(partial(open_translator, translator, language, "en"))

    def translate(texts: list[str]) -> list[str]:
        untranslated = set()
        if missing := [text for text in dict.fromkeys(texts) if digest(text) not in open_cache()]:
            for text, english in zip(missing, open_once()(missing), strict=True):
                if english == text:
                    untranslated.add(text)
                else:
                    open_cache().file(digest(text)).write(english.encode())
        if untranslated:
            log.warning("Verses that the translator gave no English for: %d.", len(untranslated))
        return ["" if text in untranslated else open_cache().file(digest(text)).read().decode() for text in texts]

    return translate
