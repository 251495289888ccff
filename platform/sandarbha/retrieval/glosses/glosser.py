"""Gloss written words: cut each where its spelling shows a break, part the pieces, and give each part its English."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice

from sandarbha.retrieval.glosses.function_words import FUNCTION_WORDS
from sandarbha.retrieval.glosses.meanings import Meanings
from sandarbha.retrieval.glosses.parts import GlossPart, Joint, Part, best_parts, find_joints
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.spelling import as_heard
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.romanisation import key_in_iast

_MAX_PIECE_LETTERS = 120  # parting takes time as the square of this. A longer piece is parted a stretch at a time
_BATCH_PIECES = 400  # bounds memory
_CACHED_PIECES = 50_000
_NAME_GAIN, _MAX_ENDING_LETTERS = 1.0, 4  # of a name that the query has, and the case ending that may follow it

_AVAGRAHA = re.compile("[ऽঽઽଽఽಽഽ]+")  # which stands for an elided a
_BREAK = re.compile("[-\u2010]")
_AFTER_VISARGA = re.compile("(?<=H)(?<!duH)(?<!niH)| ")  # but for these prefixes, a visarga ends a word


class Glosser:
    """Glosses the words of one language by a lexicon. Only Sanskrit is parted."""

    def __init__(self, lexicon: Lexicon, language: str) -> None:
        self._meanings, self._is_sanskrit = Meanings(lexicon), language == "sa"
        self._key = partial(phonetic_key, sanskrit=self._is_sanskrit, keep_doubled=lexicon.keeps_doubled)
        self._cache: dict[str, list[GlossPart]] = {}

    def gloss(self, words: Sequence[str], names: Sequence[Mapping[str, str]] = ()) -> list[list[GlossPart]]:
        """The parts of each word, which is in an Indic script. One that has no letters has no parts.

        `names` may give, for each word, the names that a search found in it by their letters as heard.
        """
        pieces = [self._pieces(word) for word in words]
        cache = self._cache = self._cache if len(self._cache) < _CACHED_PIECES else {}
        new = iter(dict.fromkeys(piece for of_word in pieces for piece in of_word if piece not in cache))
        while batch := list(islice(new, _BATCH_PIECES)):
            cache.update(zip(batch, self._part(batch, [{}] * len(batch)), strict=True))
        named = [(word, piece) for word, found in enumerate(names) if found for piece in pieces[word]]
        parted = self._part([piece for _, piece in named], [names[word] for word, _ in named]) if named else []
        with_names = dict(zip(named, parted, strict=True))
        return [
            [part for piece in of_word for part in with_names.get((word, piece)) or cache[piece]]
            for word, of_word in enumerate(pieces)
        ]

    def _pieces(self, word: str) -> list[str]:
        """The keys of what is surely apart in a written word."""
        if not self._is_sanskrit:
            return self._key(word).split()
        keys = (self._key(piece) for piece in _BREAK.split(_AVAGRAHA.sub("-अ", word)))
        pieces = (piece for key in keys for piece in _AFTER_VISARGA.split(key))
        return [
            piece[at : at + _MAX_PIECE_LETTERS] for piece in pieces for at in range(0, len(piece), _MAX_PIECE_LETTERS)
        ]

    def _part(self, keys: list[str], names: list[Mapping[str, str]]) -> list[list[GlossPart]]:
        whole = [FUNCTION_WORDS.get(key) if self._is_sanskrit else None for key in keys]
        joints = [[] if known else self._joints(key) for key, known in zip(keys, whole, strict=True)]
        texts = [joint.following(key) for key, of_key in zip(keys, joints, strict=True) for joint in of_key[:-1]]
        terms, counts = (array.tolist() for array in self._meanings.of_prefixes(texts)) if texts else ([], [])
        glosses, first_row = [], 0

        def meaning(names: Mapping[str, str], number: int, text: str) -> tuple[float, str]:
            for heard, name in names.items():
                if (letters := as_heard(text))[1:].startswith(heard[1:]) and len(letters) <= len(
                    heard
                ) + _MAX_ENDING_LETTERS:
                    return _NAME_GAIN, name
            count = counts[first_row + number][len(text)]
            return (count, self._meanings.english(terms[first_row + number][len(text)])) if count else (0, "")

        for key, known, of_key, found in zip(keys, whole, joints, names, strict=True):
            parts = [Part(0, *known)] if known else best_parts(key, of_key, partial(meaning, found))
            glosses.append([GlossPart(key_in_iast(part.key), part.english) for part in parts])
            first_row += len(of_key[:-1])
        return glosses

    def _joints(self, key: str) -> list[Joint]:
        return (
            find_joints(key) if self._is_sanskrit else [Joint(0, "", 0, key[0]), Joint(len(key), key[-1], len(key), "")]
        )
