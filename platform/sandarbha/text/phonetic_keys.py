"""Search keys for Indic text: one ASCII letter for each sound (SLP1's), whatever the script."""

import re
import unicodedata

from sandarbha.text.scripts import BLOCKS

VOWELS = "aAiIuUfFxXeEoO"
LETTERS = VOWELS + "MHkKgGNcCjJYwWqQRtTdDnpPbBmyrlvSzshL"

_ODIA, _GRANTHA = 0x0B00, 0x11300
_UNDO = "\b"  # takes back the `a` that a consonant brings


def _table() -> dict[int, str]:
    """Short e and o count as long, as Sanskrit has only those and its southern editions print either."""
    by_offset = {
        **dict(zip(range(0x01, 0x15), "MMHaaAiIuUfxeeeEoooO", strict=True)),
        **{0x15 + place: f"{letter}a" for place, letter in enumerate("kKgGNcCjJYwWqQRtTdDnnpPbBmyrrlLLvSzsh")},
        **{0x3E + place: _UNDO + letter for place, letter in enumerate("AiIuUfFeeeEoooO")},
        0x3C: "",
        0x3D: "'",
        0x4D: _UNDO,
        0x50: "oM",
        0x57: f"{_UNDO}O",
        0x60: "F",
        0x61: "X",
        0x62: f"{_UNDO}x",
        0x63: f"{_UNDO}X",
    }
    table = dict.fromkeys(map(ord, LETTERS + _UNDO), " ")
    for block in (*BLOCKS.values(), _ODIA, _GRANTHA):
        table |= {block + offset: sound for offset, sound in by_offset.items()}
    table |= dict.fromkeys([0x200C, 0x200D, 0xAD, 0xA71, *range(0x951, 0x955), *range(0x1CD0, 0x1CE9)], "")
    table |= dict(zip(map(ord, "ൺൻർൽൾൿൎৎੰꣳꣴ’"), "RnrlLkrtMMM'", strict=True))
    return table | {ord(letter): f"{sound}a" for letter, sound in zip("ৰৱୟୱ", "rvyv", strict=True)}


_TABLE = _table()
_CONSONANTS = LETTERS[len(VOWELS) + 2 :]
_OTHER = re.compile(rf"[^{LETTERS} ]+")
_TYPED_VISARGA = re.compile(rf"(?<=[{VOWELS}]) ?:")
_UNWRITTEN = re.compile(rf" *'|[-\u2010]|{_UNDO}")
_FINAL_M = re.compile(rf"m(?![{LETTERS}]| +[{VOWELS}])")
_AFTER_CONSONANT = re.compile(rf"(?<=[{_CONSONANTS}]) +(?=[{LETTERS}])")
_NASAL = re.compile("N(?=[kKgG])|Y(?=[cCjJ])|R(?=[wWqQ])|n(?=[tTdDn])|m(?=[pPbBm])")
_ONE_IN_ROMAN = {"ai": "E", "au": "O", "lf": "x", "lF": "X"} | {f"{stop}h": stop.upper() for stop in "kgcjwqtdpb"}
_TWO_FOR_ONE = re.compile("|".join(_ONE_IN_ROMAN))


def phonetic_key(text: str, sanskrit: bool = True) -> str:
    """The sounds of the Indic letters in `text`, with a space between words.

    Editions of Sanskrit differ in hyphens, avagrahas, the spelling of nasals, and whether a word that ends in a
    consonant is joined to the next. The key does not.
    """
    key = unicodedata.normalize("NFC", text).translate(_TABLE).replace(f"a{_UNDO}", "")
    if sanskrit:
        key = _UNWRITTEN.sub("", _TYPED_VISARGA.sub("H", key))
        key = _AFTER_CONSONANT.sub("", _FINAL_M.sub("M", key))
    key = _TWO_FOR_ONE.sub(lambda found: _ONE_IN_ROMAN[found[0]], _NASAL.sub("M", key.replace(_UNDO, "")))
    return " ".join(_OTHER.sub(" ", key).split())
