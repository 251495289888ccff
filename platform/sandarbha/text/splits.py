"""Assigning data to train, dev and test (85%, 10% and 5%) by hash, and the names that people give those splits."""

import hashlib

SPLITS = ("train", "dev", "test")
_PERCENT_BELOW = (85, 95, 100)  # the running total of each split's share
_SPELLINGS = dict.fromkeys(("train", "training"), "train")
_SPELLINGS |= dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev")
_SPELLINGS |= dict.fromkeys(("test", "testing", "devtest", "tst"), "test")


def stable_key(*parts: str) -> int:
    """Hash strings to a signed 64-bit integer that, unlike `hash`, is the same in every process."""
    return int.from_bytes(hashlib.sha256("\n".join(parts).encode()).digest()[:8], signed=True)


def hashed_split_index(name: str) -> int:
    """Choose a split for a name, always the same one, as an index into `SPLITS`."""
    return next(split for split, bound in enumerate(_PERCENT_BELOW) if stable_key(name) % 100 < bound)


def find_split(spelling: str) -> str | None:
    """Translate a name such as `validation` or `devtest` to one of `SPLITS`. An unknown name gives None."""
    return _SPELLINGS.get(spelling.strip().lower())
