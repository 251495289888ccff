"""Gloss written words: cut each where its spelling shows a break, part the pieces, and give each part its English."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from sandarbha.files.arrays import Floats, Integers, chunks
from sandarbha.retrieval.glosses.function_words import FUNCTION_WORDS
from sandarbha.retrieval.glosses.joints import JointFinder, ends_of
from sandarbha.retrieval.glosses.meanings import Meanings
from sandarbha.retrieval.glosses.parts import GlossPart, best_parts
from sandarbha.retrieval.lexicon.table import Lexicon
from sandarbha.retrieval.scorers.spelling import as_heard
from sandarbha.text.phonetic_keys import VOWELS, phonetic_key
from sandarbha.text.romanisation import key_in_iast
from sandarbha.text.scripts import BLOCKS

Names = Mapping[str, str]  # the names that a search found in a word, by their letters as heard

_MAX_PIECE_LETTERS = 120  # parting takes time as the square of this. A longer piece is parted a stretch at a time
_BATCH_PIECES = 400  # bounds memory
_CACHED_PIECES = 50_000
_NAME_COUNT, _MAX_ENDING_LETTERS = 1.0, 4  # of a name that a search found, and the case ending that may follow it

_AVAGRAHA = re.compile(f"[{''.join(chr(block + 0x3D) for block in BLOCKS.values())}]+")  # it stands for an elided a
# A word ends before a vowel that is written as a letter of its own, and at a hyphen. But a hyphen that carries a line
# over may come before the r that ends a word.
_FULL_VOWELS = "".join(f"{chr(block + 0x05)}-{chr(block + 0x14)}" for block in BLOCKS.values())
_BREAK = re.compile(f"[-\u2010](?!र्)|(?=[{_FULL_VOWELS}])")
_AFTER_VISARGA = re.compile("(?<=H)(?<!duH)(?<!niH)| ")  # and, but for these prefixes, after a visarga


class Glosser:
    """Glosses the words of one language by a lexicon. Only Sanskrit is parted."""

    def __init__(self, lexicon: Lexicon, language: str) -> None:
        self._meanings, self._joints = Meanings(lexicon), JointFinder(lexicon) if language == "sa" else None
        self._key = partial(phonetic_key, sanskrit=language == "sa", keep_doubled=lexicon.keeps_doubled)
        self._known = {}
        if language == "sa":
            self._known = {
                form: [GlossPart(key_in_iast(word), english)] for form, (word, english) in FUNCTION_WORDS.items()
            }
        self._cache = dict(self._known)

    def gloss(self, words: Sequence[str], names: Sequence[Names] = ()) -> list[list[GlossPart]]:
        """The parts of each word, which is in an Indic script. One that has no letters has no parts."""
        pieces = [self._pieces(word) for word in words]
        # A full cache is replaced and not emptied, since another thread may be reading it.
        cache = self._cache = self._cache if len(self._cache) < _CACHED_PIECES else dict(self._known)
        new = list(dict.fromkeys(piece for of_word in pieces for piece in of_word if piece not in cache))
        for batch in chunks(new, _BATCH_PIECES):
            cache.update(zip(batch, self._part(batch, [{}] * len(batch)), strict=True))
        named = [(word, piece) for word, found in enumerate(names) if found for piece in pieces[word]]
        named = [(word, piece) for word, piece in named if piece not in self._known]
        parted = self._part([piece for _, piece in named], [names[word] for word, _ in named]) if named else []
        with_names = dict(zip(named, parted, strict=True))
        return [
            [part for piece in of_word for part in with_names.get((word, piece)) or cache[piece]]
            for word, of_word in enumerate(pieces)
        ]

    def _pieces(self, word: str) -> list[str]:
        """The keys of what is surely apart in a written word."""
        if not self._joints:
            return self._key(word).split()
        keys = (self._key(piece) for piece in _BREAK.split(_AVAGRAHA.sub("अ", word)) if piece)
        pieces = (piece for key in keys for piece in _AFTER_VISARGA.split(key))
        return [
            piece[at : at + _MAX_PIECE_LETTERS] for piece in pieces for at in range(0, len(piece), _MAX_PIECE_LETTERS)
        ]

    def _part(self, keys: Sequence[str], names: Sequence[Names]) -> list[list[GlossPart]]:
        joints = self._joints.find(keys) if self._joints else list(map(ends_of, keys))
        texts = [joint.following(key) for key, of_key in zip(keys, joints, strict=True) for joint in of_key[:-1]]
        (terms, counts), glosses, row = self._meanings.of_prefixes(texts), [], 0
        for key, of_key, found in zip(keys, joints, names, strict=True):
            glosses.append(best_parts(key, of_key, partial(self._meaning, terms[row:], counts[row:], found)))
            row += len(of_key) - 1
        return glosses

    def _meaning(self, terms: Integers, counts: Floats, names: Names, row: int, text: str) -> tuple[float, str]:
        for heard, name in names.items():
            ending = len(letters := as_heard(text)) - len(heard)
            opens_alike = letters[:1] == heard[:1] or (letters[:1] in VOWELS and heard[:1] in VOWELS)  # by sandhi
            if opens_alike and letters[1:].startswith(heard[1:]) and ending <= _MAX_ENDING_LETTERS:
                return _NAME_COUNT, name
        count = counts.item(row, len(text))
        return count, self._meanings.english(terms.item(row, len(text))) if count else ""
