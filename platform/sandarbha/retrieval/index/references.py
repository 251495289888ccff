"""Name the places of a collection, find them by the references that people type, and put them in reading order.

Ids, titles and references are compared as their words and numbers. So case, punctuation, leading zeros, the script
of the digits and Roman numerals make no difference: `BhP_04.08.012`, `4:8:12` and `IV.8.12` have the same numbers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import regex

from sandarbha.errors import UserError
from sandarbha.files.arrays import Integers
from sandarbha.retrieval.collection.documents import brief_list
from sandarbha.retrieval.index.document_store import DocumentStore

_MAX_REFERENCE_CHARACTERS = 300
_MAX_QUERY_TOKENS = 12  # words and numbers, in a query that may be a reference
_MAX_ABBREVIATION_LETTERS = 4  # of a work's name that the collection need not know, such as SB
_SHARED_LETTERS = 5  # two words name the same work if they start alike for so long, as Bhagavata and Bhagavatam do
_MAX_JOINED_VERSES, _CACHED_DOCUMENTS = 100, 1024
_JOINED_VERSES_RATIO = 1.7  # a chapter's last passage holds two verses if it is this much longer than the median

_TOKEN = regex.compile(r"\d{1,18}|[\p{L}\p{M}]+")
_ROMAN_NUMERALS = {
    "x" * tens + units: 10 * tens + count
    for tens in range(4)
    for count, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
}
_LEVELS = ("book canto skandha kanda parva vol", "chapter ch adhyaya sarga", "verse verses sloka shloka")
_LEVEL_WORDS = {word: depth for depth, words in enumerate(_LEVELS) for word in words.split()}
_LEVEL = regex.compile(rf"(?i)(?:\b(?:of|in) )?\b({'|'.join(_LEVEL_WORDS)})\b\.? ?(\d+(?:[-–]\d+)?|[ivx]+\b)")
_JOINING_WORDS = frozenset("of in to ff a b c d".split())  # which stand beside a verse's number, and name no work
_VERSE_ABBREVIATION = regex.compile(r"(?<=\d\W+)(?:vv?|(?i:text))\b")  # in `4.8 v. 12`, v is not a Roman five
_FILE_SUFFIX = regex.compile(r"(?i)\.(?:txt|itx|md|html?|docx|pdf)(?= [\d-]+$|$)")  # which an id leaves out
_CONTENT_ID = regex.compile(r"doc-[0-9a-f]{12}")  # made from the text, so its digits say nothing of its place
_BOOK = regex.compile(r"(.*[^\W_])[\W_]+\d+|(.+)/[^/]+")
_POSITIONS = regex.compile(r"(.+?) ?@(\d{1,9})(?:[-–](\d{1,9}))?")
_RANGE = regex.compile(r"(.*\d) ?(?:[-–—]|\bto\b) ?(\d{1,9}(?:[.:]\d{1,9})*)")
_VERSE_NUMBERS = regex.compile(r"(\d{1,9})(?:[-–](\d{1,9}))?\D*$")
_AFTER_ID = regex.compile(r"(.+)[. ](\d{1,9})")
_LOCATOR = regex.compile(r"(.+)[. @]\d{1,9}(?:-\d{1,9})?")
_ENCLOSED = regex.compile(r"[(\[]?(.*\d)[)\]]?[.,;?]?")
_VERSE_IN_QUESTION = regex.compile(r"(?<![\w.:])\d{1,9}(?:[.:]\d{1,9}){2,}(?:[-–]\d{1,9})?(?!\w)")
_NUMBERS_ALONE = regex.compile(rf"(?:\p{{L}}{{1,{_MAX_ABBREVIATION_LETTERS}}}[ _.]*)?\d+(?:(?!,\d{{3}})[-–.:, ]+\d+)+")


class NoSuchPlace(UserError):
    """A reference names nothing in the collection, or more than one thing."""


class NoSuchVerse(NoSuchPlace):
    """A reference names a document, but none of its verses."""


class Place(NamedTuple):
    """What a reference names."""

    document: int
    positions: list[int]  # of its passages. Empty for the whole document
    note: str = ""

    def noting(self, note: str) -> "Place":
        """The same place, with one more thing to tell the reader."""
        return self._replace(note=f"{self.note} {note}".strip())


def _tokens(text: str) -> list[int | str]:
    tokens = _TOKEN.findall(text.casefold())
    return [int(token) if token.isdecimal() else _ROMAN_NUMERALS.get(token, token) for token in tokens]


def _numbers_and_words(text: str) -> tuple[tuple[int, ...], frozenset[str]]:
    tokens = _tokens(text)
    words = frozenset(token for token in tokens if isinstance(token, str))
    return tuple(token for token in tokens if isinstance(token, int)), words.difference(_LEVEL_WORDS)


def _largest_level_first(reference: str) -> str:
    """Rewrite `verse 12 of chapter 8` as `chapter 8 verse 12`, since numbers are matched in their order."""
    levels = list(_LEVEL.finditer(reference))
    ordered = sorted(levels, key=lambda level: _LEVEL_WORDS[level[1].casefold()])
    if ordered == levels:
        return reference
    return " ".join([_LEVEL.sub("", reference).strip(" ,"), *(f"{level[1]} {level[2]}" for level in ordered)]).strip()


def _last_number(name: str) -> float:
    """The number that an id ends in, or NaN, which equals nothing."""
    return last if isinstance(last := ["", *_tokens(name)][-1], int) else math.nan


def _natural_order(name: str) -> list[tuple[bool, int | str]]:
    """A sort key that puts 4.9 before 4.10. Ids that were made from the text stay in the order they came in."""
    return [] if _CONTENT_ID.fullmatch(name) else [(isinstance(token, str), token) for token in _tokens(name)]


def _verse_numbers(reference: str) -> range:
    """The verses that a passage's reference covers: 12 for `BhP_04.08.012`, both for `12-13`, and none for ``."""
    found = _VERSE_NUMBERS.search(reference)
    return range(int(found[1]), max(int(found[1]), int(found[2] or 0)) + 1) if found else range(0)


def _is_known(word: str, known: frozenset[str]) -> bool:
    start = word[:_SHARED_LETTERS]
    return word in known or (len(start) == _SHARED_LETTERS and any(other.startswith(start) for other in known))


def book_of(document_id: str) -> str:
    """The book that a document is in: its id without the last number, or else its folder. Empty if it has neither."""
    found = None if _CONTENT_ID.fullmatch(document_id) else _BOOK.fullmatch(document_id)
    return found[1] or found[2] if found else ""


def looks_like_reference(query: str) -> bool:
    """Whether a query is several numbers and nothing else, but perhaps for a work's abbreviation."""
    return _NUMBERS_ALONE.fullmatch(query.strip()) is not None


class Contents:
    """The table of contents of an index. Each of its tables is made when it is first needed."""

    def __init__(self, store: DocumentStore) -> None:
        self._store, self._ids = store, store.ids
        self.locators = lru_cache(_CACHED_DOCUMENTS)(self._make_locators)

    @cached_property
    def _numbers_by_id(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._ids)}

    @cached_property
    def _order(self) -> list[int]:
        return sorted(range(len(self._ids)), key=lambda number: _natural_order(self._ids[number]))

    @cached_property
    def _documents_by_book(self) -> dict[str, list[int]]:
        books = defaultdict(list)
        for number in self._order:
            books[book_of(self._ids[number])].append(number)
        return {book: numbers for book, numbers in books.items() if book}

    @cached_property
    def _names(self) -> dict[tuple[int, ...], dict[int, frozenset[str]]]:
        """For each run of numbers, the documents that go by it, with all the words that each goes by.

        A document goes by its id, its title, and what its verses' references have before their own numbers.
        """
        names: dict[tuple[int, ...], dict[int, frozenset[str]]] = defaultdict(dict)
        references = self._store.middle_references()
        for number in self._order:
            prefix = _VERSE_NUMBERS.sub("", references[number])
            texts = filter(None, (self._ids[number], self._store.titles[number], prefix))
            parsed = [_numbers_and_words(text) for text in texts]
            for numbers, _ in parsed:
                names[numbers][number] = frozenset().union(*(words for _, words in parsed))
        return dict(names)

    @property
    def books(self) -> list[str]:
        """The books, in reading order."""
        return list(self._documents_by_book)

    def documents_in(self, book: str) -> list[int]:
        """The documents of a book, or of all the books whose names start with its words and numbers."""
        if book in self._documents_by_book:
            return self._documents_by_book[book]
        typed = [token for token in _tokens(book) if token not in _LEVEL_WORDS]
        names = {name: [token for token in _tokens(name) if token not in _LEVEL_WORDS] for name in self.books}
        books = [name for name, tokens in names.items() if typed and tokens[: len(typed)] == typed]
        if not (books := books or [name for name, tokens in names.items() if tokens[-len(typed) :] == typed]):
            known = f"It has {self._span(self.books)}." if self.books else "Its documents are not in books."
            raise NoSuchPlace(f"The index has no book {book!r}. {known}")
        return [number for name in books for number in self._documents_by_book[name]]

    def neighbours(self, document: int) -> tuple[str | None, str | None]:
        """The ids of the documents before and after one, in reading order."""
        at = self._order.index(document)
        before, after = (self._ids[self._order[i]] if 0 <= i < len(self._order) else None for i in (at - 1, at + 1))
        return before, after

    def adjacent_chapters(self) -> Integers:
        """Two rows, with the number of the chapter before each document in its book and of that after it, or -1."""
        adjacent = np.full((2, len(self._ids)), -1)
        for numbers in self._documents_by_book.values():
            for before, after in pairwise(numbers):
                if _last_number(self._ids[before]) + 1 == _last_number(self._ids[after]):
                    adjacent[0, after], adjacent[1, before] = before, after
        return adjacent

    def _make_locators(self, document: int) -> list[str]:
        """The reference that `find` takes for each of a document's passages. `locators` caches this.

        It is the verse's number if that names it alone, or with the other pieces of one long verse. Otherwise it is
        the passage's place in its document, as in `4.8@13`.
        """
        name, locators = self._ids[document], list[str]()
        runs = [(text, _verse_numbers(text), len(list(run))) for text, run in groupby(self._store.references(document))]
        uses = Counter(number for _, numbers, _ in runs for number in numbers[:_MAX_JOINED_VERSES])
        stem = name + ("." if name[-1].isdigit() else " ")
        for reference, numbers, length in runs:
            if numbers and uses[numbers[0]] == 1 and (locator := f"{stem}{numbers[0]}") not in self._numbers_by_id:
                is_in_full = reference.startswith(stem) and reference.removeprefix(stem).isdecimal()
                locators += [reference if is_in_full else locator] * length
            else:
                locators += [f"{name}@{len(locators) + count}" for count in range(1, length + 1)]
        return locators

    def citation(self, document: int, reference: str, locator: str) -> str:
        """How to cite a passage: by its own reference if that names the work, and else by its title and locator."""
        name, title = self._ids[document], self._store.titles[document]
        if "_" in reference:
            return reference
        if title == name or title.endswith(f" {name}"):
            return title.removesuffix(name) + locator
        return f"{title}, {locator}" if title else locator

    def find(self, reference: str, *, strict: bool = False) -> Place:
        """The place that a reference names. If `strict`, its words must be the collection's, or an abbreviation."""
        try:
            place = self._find(reference, strict)
        except NoSuchPlace:
            if strict or not (in_question := self._verse_in_question(reference)):
                raise
            return in_question
        return self._noting_unknown_words(place, reference)

    def _noting_unknown_words(self, place: Place, reference: str) -> Place:
        """Add a note if none of a reference's words is the document's, as when it is meant for another work."""
        words = _numbers_and_words(_VERSE_ABBREVIATION.sub("", reference))[1] - _JOINING_WORDS
        if not words:
            return place
        number = place.document
        names = (self._ids[number], self._store.titles[number], *self._store.references(number))
        if any(_is_known(word, _numbers_and_words(name)[1]) for name in names for word in words):
            return place
        typed = ", ".join(token for token in _TOKEN.findall(reference) if token.casefold() in words)
        return place.noting(f"Only the numbers were used. The index has no work by these words: {typed}.")

    def _find(self, reference: str, strict: bool) -> Place:
        if (document := self._numbers_by_id.get(reference)) is not None:
            return Place(document, [])
        # A locator has its id as it is, and a table's ids may end in .pdf or have two spaces.
        if not ((locator := _LOCATOR.fullmatch(reference)) and locator[1] in self._numbers_by_id):
            reference = _FILE_SUFFIX.sub("", " ".join(reference.split()))
            reference = _largest_level_first(enclosed[1] if (enclosed := _ENCLOSED.fullmatch(reference)) else reference)
        if not _TOKEN.search(reference) or len(reference) > _MAX_REFERENCE_CHARACTERS:
            raise NoSuchPlace(f"That is not a reference. {self._describe('')}")
        if by_position := _POSITIONS.fullmatch(reference):
            document, first = self._find(by_position[1], strict).document, int(by_position[2])
            return self._by_position(document, first, int(by_position[3] or first))
        if (span := _RANGE.fullmatch(reference)) and (start := self._resolve(span[1], strict)):
            *chapter, last = map(int, regex.split("[.:]", span[2]))
            if start[1] is not None and _numbers_and_words(span[1])[0][-1 - len(chapter) : -1] == tuple(chapter):
                return self._by_number(start[0], start[1], last)
            if start[1] is not None or regex.search(r"\d[.:]\d+$", span[1]):  # else the dash parts levels: 4-8-12
                raise NoSuchVerse(f"{reference}: goes beyond one chapter. Read {span[1]}, and go on from there.")
        if not (found := self._resolve(reference, strict)):
            raise NoSuchPlace(f"{reference}: is not in the index. {self._describe(reference)}")
        document, verse = found
        return Place(document, []) if verse is None else self._by_number(document, verse, verse)

    def find_in_query(self, query: str, has_number_terms: bool) -> Place | None:
        """The place that a query names, if it is a reference or a short question about one verse.

        A reference to nothing is refused. But an index that `has_number_terms` may be searched for `budget 2019`, so it
        refuses only bare numbers that name one of its documents and none of its verses.
        """
        tokens = _TOKEN.findall(query)
        if not (1 < len(tokens) <= _MAX_QUERY_TOKENS and any(map(str.isdecimal, tokens))):
            return None
        try:
            place = self.find(query, strict=True)
        except NoSuchPlace as error:
            signs = isinstance(error, NoSuchVerse), looks_like_reference(query)
            if all(signs) if has_number_terms else any(signs):
                raise
            return None if has_number_terms else self._verse_in_question(query)
        numbers, words = _numbers_and_words(query)
        # `tax 2005` may fit one title, but other documents may be about it too.
        may_be_subject = words and len(numbers) == 1 and not place.positions and query not in self._numbers_by_id
        return None if has_number_terms and may_be_subject else place

    def _verse_in_question(self, query: str) -> Place | None:
        """The verse of a question such as `What does 4.8.12 say?`, whose other words would find only chance hits."""
        references = _VERSE_IN_QUESTION.findall(query)
        if len(references) == 1:
            with suppress(NoSuchPlace):
                place = self._find(references[0], strict=True)
                return place.noting(f"Only {references[0]} was looked up, and not the other words.")
        return None

    def _resolve(self, reference: str, strict: bool) -> tuple[int, int | None] | None:
        """The document that a reference names, and the verse's number if it has one."""
        if reference in self._numbers_by_id:
            return self._numbers_by_id[reference], None
        if (locator := _AFTER_ID.fullmatch(reference)) and locator[1] in self._numbers_by_id:
            as_chapter = self._documents_named(*_numbers_and_words(reference), strict) if " " in reference else []
            if len(as_chapter) != 1 or reference[len(locator[1])] == "." or not locator[1][-1].isdigit():
                return self._numbers_by_id[locator[1]], int(locator[2])
        numbers, words = _numbers_and_words(_VERSE_ABBREVIATION.sub("", reference))
        readings = [(numbers, None), *([(numbers[:-1], numbers[-1])] if numbers else [])]
        for chapter, verse in readings:
            documents = self._documents_named(chapter, words, strict)
            if len(documents) == 1:
                return documents[0], verse
            if documents and (chapter or verse is None):
                names = brief_list([self._ids[number] for number in documents])
                raise NoSuchPlace(f"{reference}: may be in any of {names}. Give one of those.")
        if len(self._ids) == 1 and len(numbers) == 1 and not words:
            return 0, numbers[0]
        return None

    def _documents_named(self, numbers: tuple[int, ...], words: frozenset[str], strict: bool) -> list[int]:
        """The documents that have these numbers, and the most of these words."""
        candidates = self._names.get(numbers, {}) if numbers or words else {}
        counts = {number: sum(_is_known(word, known) for word in words) for number, known in candidates.items()}
        most = max(counts.values(), default=0)
        unknown = len(words) - most
        # A work has names that its files do not give. Those pass only beside numbers that are plainly a reference.
        is_abbreviation = len(words) == 1 and len(next(iter(words))) <= _MAX_ABBREVIATION_LETTERS
        if unknown and not (len(numbers) > 1 and (not strict or is_abbreviation or (most and unknown == 1))):
            return []
        best = [number for number, count in counts.items() if count == most]
        named_in_full = [number for number in best if words and _numbers_and_words(self._ids[number])[1] == words]
        return named_in_full if named_in_full or (strict and not numbers) else best  # `2 doves` is a search

    def _by_position(self, document: int, first: int, last: int) -> Place:
        count = len(self._store.references(document))
        if not 1 <= first <= min(last, count):
            raise NoSuchVerse(f"{self._ids[document]}: has passages 1 to {count}, and no passage {first}.")
        return Place(document, list(range(first - 1, min(last, count))))

    def _by_number(self, document: int, first: int, last: int) -> Place:
        """The passages of the verses from `first` to `last`. In a text without numbers, passages are counted."""
        name, covered = self._ids[document], list(map(_verse_numbers, self._store.references(document)))
        if last < first:
            raise NoSuchVerse(f"{name}: verses {first} to {last} run backwards. Put the lower number first.")
        if not (numbered := [at for at, numbers in enumerate(covered) if numbers]):
            return self._by_position(document, first, last)
        positions = [at for at in numbered if covered[at][0] <= last and first <= covered[at][-1]]
        lowest, highest = min(covered[at][0] for at in numbered), max(covered[at][-1] for at in numbered)
        if (first < lowest and positions) or any(first in covered[at] for at in positions):
            return self._first_run(document, positions, numbered)
        # Of a range such as ॥ 12-13 ॥, an index keeps only the first number.
        if lowest < first < highest or (first == highest + 1 and self._is_long(document, numbered[-1])):
            before = max(covered[at][-1] for at in numbered if covered[at][-1] < first)
            note = f"No verse of {name} has the number {first}. It may be printed as part of verse {before}."
            return Place(document, sorted({at for at in numbered if before in covered[at]}.union(positions)), note)
        raise NoSuchVerse(f"{name}: has verses {lowest} to {highest}, and no verse {first}.")

    def _first_run(self, document: int, positions: list[int], numbered: list[int]) -> Place:
        """The first stretch of these passages. A text whose numbers start again has others, far from it."""
        wanted = set(positions)
        first, *others = (list(run) for is_wanted, run in groupby(numbered, wanted.__contains__) if is_wanted)
        if not others:
            return Place(document, first)
        again = brief_list([self.locators(document)[run[0]] for run in others])
        return Place(document, first, f"This is the first place with that number. It comes again at {again}.")

    def _is_long(self, document: int, position: int) -> bool:
        letters = self._store.letters[self._store.starts[document] : self._store.starts[document + 1]].tolist()
        return bool(letters[position] > _JOINED_VERSES_RATIO * median(letters))

    @staticmethod
    def _span(names: Sequence[str]) -> str:
        listed = brief_list(names)
        return listed if listed.endswith(names[-1]) else f"{names[0]} to {names[-1]} ({len(names):,} in all)"

    def _describe(self, reference: str) -> str:
        """Say what the index has that is nearest to a reference that it lacks."""
        numbers, words = _numbers_and_words(reference)
        level = _LEVEL.match(reference)
        lacks_book = level and _LEVEL_WORDS[level[1].casefold()]  # `chapter 8` says nothing of book 8
        for book in [] if lacks_book else sorted(self.books, key=len, reverse=True):
            book_numbers, book_words = _numbers_and_words(book)
            if numbers[: len(book_numbers)] == book_numbers and (book_words <= words or (book_numbers and not words)):
                return f"Book {book} has {self._span([self._ids[at] for at in self._documents_by_book[book]])}."
        return f"It has {self._span([self._ids[number] for number in self._order])}."
