"""Settling the scheme of romanised texts, or refusing to guess."""

from collections.abc import Mapping

from sandarbha.errors import UserError
from sandarbha.text.romanisation import Scheme, plausible_schemes

_SURE = 500  # characters, from which detection is trusted over a scheme that was given for many files


def _refusal(where: object, plausible: list[Scheme]) -> UserError:
    if plausible:
        return UserError(
            f"{where}: its Roman scheme is ambiguous, as it reads as {' and as '.join(plausible)}, with different "
            "letters. Name it with --scheme."
        )
    return UserError(
        f"{where}: is in Latin letters, but does not read as IAST, Harvard-Kyoto, ITRANS or SLP1. "
        "Name its scheme with --scheme or, if it is not Sanskrit, its language with --language."
    )


def common_scheme(text: str, where: object) -> Scheme:
    if len(plausible := plausible_schemes(text)) != 1:
        raise _refusal(where, plausible)
    return plausible[0]


def each_scheme(texts: Mapping[str, str], file: object, given: Scheme | None) -> dict[str, Scheme]:
    """By document. One that is too short to tell takes the `given` scheme, or else that of its file."""
    found = {name: plausible_schemes(text) for name, text in texts.items()}
    if given:
        sure = (name for name, own in found.items() if own == ["iast"] or (len(own) == 1 and len(texts[name]) > _SURE))
        return dict.fromkeys(texts, given) | {name: found[name][0] for name in sure}
    whole = plausible_schemes(" ".join(text[:300] for text in texts.values())) if len(texts) > 1 else []
    for name, plausible in found.items():
        if len(plausible) != 1:
            if len(whole) != 1:
                raise _refusal(f"{file}, document {name}" if len(texts) > 1 else file, plausible)
            found[name] = whole
    return {name: plausible[0] for name, plausible in found.items()}
