"""Short, stable hashes of values, which name cache entries and identify training runs.

Users' folders hold these hashes, so the text that is hashed is a stored format. It is Python's literal syntax for
plain values. A record gives its own text through `key_text`, so renaming a class or a field changes no hash.
"""

import hashlib
from datetime import date
from enum import Enum

_DIGEST_LENGTH = 24  # hexadecimal digits


def _key_text(value: object) -> str:
    # Subclasses pass, since a caller's setting may be a NumPy float. An enum's text would hold its Python names.
    if value is None or (isinstance(value, (str, int, float, bytes, date)) and not isinstance(value, Enum)):
        return repr(value)
    if type(value) is list:
        return f"[{', '.join(map(_key_text, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(_key_text, value))}{',' if len(value) == 1 else ''})"
    if type(value) is dict:
        return f"{{{', '.join(f'{_key_text(key)}: {_key_text(value[key])}' for key in value)}}}"
    if not hasattr(value, "key_text"):
        raise TypeError(f"A {type(value).__name__} has no stable digest. Give it a key_text method.")
    return str(value.key_text())


def record_text(label: str, /, **fields: object) -> str:
    """Write out a record for `digest`. The label, the keywords and their order are stored, and must not change."""
    return f"{label}({', '.join(f'{name}={_key_text(value)}' for name, value in fields.items())})"


def digest(*parts: object) -> str:
    """Hash plain values, lists, tuples and dicts of them, and records that have a `key_text` method."""
    return sha256_hex(_key_text(parts).encode())[:_DIGEST_LENGTH]


def sha256_hex(data: bytes) -> str:
    """The whole SHA-256 of some bytes, such as a file's, in hexadecimal as `sha256sum` prints it."""
    return hashlib.sha256(data).hexdigest()
