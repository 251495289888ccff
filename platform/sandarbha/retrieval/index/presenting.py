"""Turn an index's passages into the verses that a reader is shown: marked, cited, glossed and translated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sandarbha.files.arrays import Floats
from sandarbha.retrieval.glosses.glosser import Glosser
from sandarbha.retrieval.index.document_store import DocumentStore
from sandarbha.retrieval.index.highlighting import Highlighter, MarkedPassage, written_words
from sandarbha.retrieval.index.references import Contents, Place, book_of
from sandarbha.retrieval.index.results import Gloss, Reading, Verse
from sandarbha.retrieval.scorers.fusion import best_first
from sandarbha.text.romanisation import Scheme

_SPARE_VERSES = 2  # how many more verses of a hit are examined than are shown

Selection = Sequence[tuple[int, Sequence[int]]]  # documents by their numbers, each with positions of its passages


def positions_around(focus: Sequence[int], context: int | None, length: int) -> range:
    """The positions of `focus` and of `context` more on each side. If either is lacking, all of a document's."""
    if not focus or context is None:
        return range(length)
    return range(max(focus[0] - context, 0), min(focus[-1] + context + 1, length))


@dataclass(frozen=True)
class Presenter:
    """Makes verses for one search or reading. Each step takes all the passages at once, which is quicker."""

    store: DocumentStore
    contents: Contents
    language: str
    highlighter: Highlighter | None
    transliterate: Callable[[str, Scheme | None], str] | None  # into the script that verses are shown in
    glosser: Glosser | None
    translate: Callable[[list[str]], list[str]] | None  # for passages that have no English
    has_machine_translations: bool  # whether a translator made the English that the index holds

    def best_verses(
        self, documents: list[int], passage_scores: Callable[[int], Floats], count: int
    ) -> list[list[Verse]]:
        """For each document, up to `count` of its best passages that have a term of the query.

        A passage also scores by its neighbours, so here those with more of the query's terms move to the front. If
        none has any, the first is returned.
        """
        if not count:
            return [[] for _ in documents]
        candidates = [(n, best_first(passage_scores(n), count + _SPARE_VERSES).tolist()) for n in documents]
        chosen = []
        for passages in self._marked(candidates):
            with_terms = sorted((marked for marked in passages if marked.term_count), key=lambda m: -m.term_count)
            by_text: dict[str, MarkedPassage] = {}  # a refrain, or a verse that was typed twice, is shown once
            for marked in with_terms or passages[:1]:
                by_text.setdefault(marked.passage.text, marked)
            chosen.append(list(by_text.values())[:count])
        return self._verses(documents, chosen)

    def reading(self, place: Place, context: int | None, limit: int | None = None) -> Reading:
        """Up to `limit` verses: a place with `context` more on each side, or else its whole document."""
        document, focus, note = place
        length = int(self.store.starts[document + 1] - self.store.starts[document])
        positions = positions_around(focus, context, length)
        if focus and limit is not None:  # the verses that were asked for stay in the middle of those that are kept
            first = focus[0] - positions[0] - max(limit - len(focus), 0) // 2
            positions = positions[max(min(first, len(positions) - limit), 0) :]
        (verses,) = self._verses([document], self._marked([(document, positions[:limit])]))
        name, title = self.store.ids[document], self.store.titles[document]
        return Reading(name, title, verses, focus, *self.contents.neighbours(document), length, book_of(name), note)

    def _marked(self, selection: Selection) -> list[list[MarkedPassage]]:
        groups = []
        for number, positions in selection:
            document, first = self.store.document(number, positions), int(self.store.starts[number])
            schemes = [document.scheme_of(passage) if self.language == "sa" else None for passage in document.passages]
            groups.append(list(map(MarkedPassage, [first + at for at in positions], document.passages, schemes)))
        if self.highlighter:
            self.highlighter.mark([marked for group in groups for marked in group])
        return groups

    def _verses(self, documents: list[int], groups: list[list[MarkedPassage]]) -> list[list[Verse]]:
        passages = [marked for group in groups for marked in group]
        translated = self._translations(documents, groups)
        verses = []
        for document, group in zip(documents, groups, strict=True):
            verses += [self._verse(document, marked, translated.get(marked.number, "")) for marked in group]
        in_order = iter(self._with_glosses(self.glosser, verses, passages) if self.glosser else verses)
        return [[next(in_order) for _ in group] for group in groups]

    def _translations(self, documents: list[int], groups: list[list[MarkedPassage]]) -> dict[int, str]:
        """Translate the passages that have no English. Returns it by their numbers."""
        if not self.translate:
            return {}
        texts: dict[int, str] = {}
        for document, group in zip(documents, groups, strict=True):
            if numbers := [marked.number for marked in group if not marked.passage.translation]:
                excerpt = self.store.document(document, [number - self.store.starts[document] for number in numbers])
                texts |= dict(zip(numbers, excerpt.plain_texts(self.language), strict=True))
        return dict(zip(texts, self.translate(list(texts.values())), strict=True))

    def _verse(self, document: int, marked: MarkedPassage, translated: str) -> Verse:
        passage, position = marked.passage, marked.number - int(self.store.starts[document])
        text = self.transliterate(passage.text, marked.scheme) if self.transliterate else passage.text
        english = passage.translation or translated
        matches = self.highlighter.matches(marked, text) if self.highlighter else []
        english_matches = self.highlighter.english_matches(english) if self.highlighter else []
        locator = self.contents.locators(document)[position]
        return Verse(
            passage.reference,
            text,
            marks=list(dict.fromkeys((match.start, match.end) for match in matches)),
            translation=english,
            translation_marks=[(match.start, match.end) for match in english_matches],
            matches=matches,
            position=position,
            locator=locator,
            citation=self.contents.citation(document, passage.reference, locator),
            machine_translated=bool(translated or (english and self.has_machine_translations)),
        )

    @staticmethod
    def _with_glosses(glosser: Glosser, verses: list[Verse], passages: list[MarkedPassage]) -> list[Verse]:
        words, names = [], []
        for marked in passages:
            words += marked.indic_words
            for index in range(len(marked.indic_words)):
                names.append({heard: name for word, name, heard in sorted(marked.names) if word == index})
        parts, glossed = iter(glosser.gloss(words, names)), []
        for verse, marked in zip(verses, passages, strict=True):
            by_word = zip(written_words(verse.text), [next(parts) for _ in marked.indic_words], strict=False)
            glossed.append(replace(verse, glosses=[Gloss(*span, found) for span, found in by_word if found]))
        return glossed
