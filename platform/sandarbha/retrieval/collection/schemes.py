"""Decide which scheme romanised Sanskrit is in, or refuse if the text does not show it.

`origin` names the text in an error. `prefix` is how that error spells options: `--` for a command's, and `data.` for
a recipe's.
"""

from collections.abc import Mapping

from sandarbha.errors import UserError
from sandarbha.text.romanisation import Scheme, plausible_schemes

_RELIABLE_CHARACTERS = 500  # in a longer text, detection overrides the option, which may be meant for other files
_SAMPLE_CHARACTERS = 300  # taken from each document, to detect the scheme of its whole file


def _only_scheme(candidates: list[Scheme], origin: object, prefix: str) -> Scheme:
    if len(candidates) > 1:
        raise UserError(
            f"{origin}: its Roman scheme is ambiguous, as it reads as {' and as '.join(candidates)}, with different "
            f"letters. Name it with {prefix}scheme."
        )
    if not candidates:
        raise UserError(
            f"{origin}: is in Latin letters, but does not read as IAST, Harvard-Kyoto, ITRANS or SLP1. Name its scheme "
            f"with {prefix}scheme or, if it is not Sanskrit, its language with {prefix}language."
        )
    return candidates[0]


def detect_scheme(text: str, origin: object, prefix: str = "--") -> Scheme:
    """The one scheme in which `text` reads as Sanskrit."""
    return _only_scheme(plausible_schemes(text), origin, prefix)


def detect_schemes(texts: Mapping[str, str], origin: object, default: Scheme | None, prefix: str) -> dict[str, Scheme]:
    """The scheme of each document of one file, by id. One too short to tell takes `default`, or else its file's."""
    file_sample = " ".join(text[:_SAMPLE_CHARACTERS] for text in texts.values())
    file_candidates = plausible_schemes(file_sample) if len(texts) > 1 and not default else []
    schemes = {}
    for name, text in texts.items():
        candidates = plausible_schemes(text)
        if default and candidates != ["iast"] and (len(candidates) != 1 or len(text) <= _RELIABLE_CHARACTERS):
            candidates = [default]
        elif len(candidates) != 1 and len(file_candidates) == 1:
            candidates = file_candidates
        where = f"{origin}, document {name}" if len(texts) > 1 else origin
        schemes[name] = _only_scheme(candidates, where, prefix)
    return schemes
