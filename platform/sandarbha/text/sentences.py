"""Splitting text into sentences by rule, with one set of rules for all languages, as texts mix their scripts.

A stop is a run of final punctuation with any closing quotes: full stops, question and exclamation marks, and dandas
(। and ॥, or a typed |). Each stop ends a sentence unless the text around it shows an abbreviation, an initial, a list
number or a sentence that goes on.
"""

from itertools import pairwise

import regex

_CLOSERS = r"""["'”’»)\]]"""
_VERSE_NUMBER = r"[।॥|]+ ?\d+(?:[.-]\d+)* ?[।॥|]+"  # such as ॥ १ ॥, which belongs to the verse before it
_STOP = regex.compile(rf"(?:{_VERSE_NUMBER}|[.!?।॥…]++|\|++(?=\s|$)){_CLOSERS}*+")
_ENDS_SENTENCE = regex.compile(rf"[.!?।॥|…:](?:\s?{_CLOSERS})*[\s\u200c\u200d]*$")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}\p{N}/\u200c\u200d]*")
_ONE_SYLLABLE = regex.compile(r"\p{L}\p{M}*")
_LIST_NUMBER = regex.compile(r"\W*(?:\d{1,3}(?:\.\d+)*|[ivxIVX]{1,4})")
_NEXT = regex.compile(r"""(\s*)["'“‘(\[]*(.?)""")  # the gap after a stop, and the next character inside any quotes

# How many characters back a pattern looks for final punctuation, a word, a list number.
_MAX_ENDING_LENGTH, _MAX_WORD_LENGTH, _MAX_NUMBER_LENGTH = 12, 40, 11
# With no space after it, a full stop ends a sentence only after a whole word: not in "Ph.D" or "ಕಿಲೋ.ಮೀ".
_MIN_ASCII_WORD_LENGTH, _MIN_INDIC_WORD_LENGTH = 3, 5

_ABBREVIATIONS = frozenset(
    """
    mr mrs ms dr prof sr jr st smt sri shri shrimati m/s rs ltd pvt co corp inc sec secs art arts cl reg regs
    vol pp vs viz cf govt dept hon hon'ble gen col lt maj capt sgt rev gov sen rep supt approx ft mt
    डॉ डा प्रो श्री श्रीमती रु कु पं स्व सं
    ರೂ ಡಾ ಶ್ರೀ ಶ್ರೀಮತಿ ಪ್ರೊ ಕ್ರಿ ಉದಾ ಮೀ
    രൂ ഡോ ശ്രീ ശ്രീമതി പ്രൊ പ്രൊഫ അഡ്വ ഉദാ
    ரூ திரு திருமதி டாக் பேரா செல்வி
    రూ డా శ్రీ శ్రీమతి ప్రొ క్రీ ఉదా
    """
    # Names of Latin letters that take more than one syllable sign, as initials are written.
    """
    एफ एच आई एल एम एन क्यू आर एस डब्ल्यू एक्स वाई जेड
    ಎಫ್ ಎಚ್ ಹೆಚ್ ಎಲ್ ಎಂ ಎಮ್ ಎನ್ ಕ್ಯೂ ಆರ್ ಎಸ್ ಡಬ್ಲ್ಯೂ ಡಬ್ಲ್ಯು ಎಕ್ಸ್
    എഫ് എച്ച് എൽ എല് എം എൻ എന് ക്യു ആർ ആര് എസ് ഡബ്ല്യു എക്സ്
    எஃப் எச் ஹெச் எல் எம் என் க்யூ ஆர் எஸ் டபிள்யூ எக்ஸ்
    ఎఫ్ హెచ్ ఎల్ ఎం ఎమ్ ఎన్ క్యూ ఆర్ ఎస్ డబ్ల్యూ ఎక్స్
    """.split()
)
# These are abbreviations only before a number.
_BEFORE_NUMBERS = frozenset("no nos fig para ch dt jan feb mar apr aug sep sept oct nov dec".split())
# Hindi sentences end in these one-syllable verbs, which would otherwise pass for initials.
_SHORT_VERBS = frozenset("है हैं था थी थे थीं हो हूँ हूं".split())


def ends_sentence(text: str) -> bool:
    """Whether `text` ends in final punctuation."""
    return _ENDS_SENTENCE.search(text[-_MAX_ENDING_LENGTH:]) is not None


def _is_boundary(text: str, start: int, stop: regex.Match[str]) -> bool:
    """Whether the sentence that began at the offset `start` ends at this stop."""
    gap, following = _NEXT.match(text, stop.end()).groups()  # type: ignore[union-attr]
    if not following or following in ",;:.":
        return False
    if stop[0][0] in "।॥|":  # a danda has no other use
        return True
    if following.islower() or not (gap or following.isalpha()):
        return False
    word = _LAST_WORD.match(text, max(start, stop.start() - _MAX_WORD_LENGTH), stop.start())[0]  # type: ignore[index]
    if not gap and ((not following.isupper() and following.isascii()) or word.isdigit()):
        return False
    if stop[0] != ".":
        return True
    word = word.strip("\u200c\u200d")
    is_initial = _ONE_SYLLABLE.fullmatch(word) and word not in _SHORT_VERBS
    is_abbreviation = word.lower() in _ABBREVIATIONS or (word.lower() in _BEFORE_NUMBERS and following.isdigit())
    is_list_number = stop.start() - start <= _MAX_NUMBER_LENGTH and _LIST_NUMBER.fullmatch(text, start, stop.start())
    is_inner_dot = not gap and len(word) < (_MIN_ASCII_WORD_LENGTH if word.isascii() else _MIN_INDIC_WORD_LENGTH)
    return not (is_initial or is_abbreviation or is_list_number or is_inner_dot)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end offset of each sentence. Only white space lies between them."""
    cuts = [0]
    for stop in _STOP.finditer(text):
        if _is_boundary(text, cuts[-1], stop):
            cuts.append(stop.end())
    pieces = ((start, end, text[start:end]) for start, end in pairwise([*cuts, len(text)]))
    return [(end - len(piece.lstrip()), start + len(piece.rstrip())) for start, end, piece in pieces if piece.strip()]


def split_sentences(text: str) -> list[str]:
    """Split text into its sentences, without the white space between them."""
    return [text[start:end] for start, end in sentence_spans(text)]
