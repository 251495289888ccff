"""Array types, small helpers for ragged data, and arrays stored as .npy files."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import UserError

Floats: TypeAlias = NDArray[np.floating]
Integers: TypeAlias = NDArray[np.integer]
SparseMatrix: TypeAlias = Any  # from scipy.sparse, which is too slow to import for an annotation
Element = TypeVar("Element")


def start_offsets(groups: Iterable[Sized]) -> Integers:
    """Where each group starts when all are laid end to end, followed by their total length."""
    return np.cumsum([0, *map(len, groups)])


def chunks(elements: Sequence[Element], size: int) -> Iterator[list[Element]]:
    """Consecutive lists of `size` elements. The last may be shorter."""
    return (list(elements[start : start + size]) for start in range(0, len(elements), size))


def save_arrays(folder: Path, **arrays: NDArray[np.number]) -> None:
    """Write each array as NAME.npy. The keywords are file names, and so part of a stored format."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def open_arrays(folder: Path, *names: str) -> list[NDArray[Any]]:
    """Map saved arrays, of whatever dtype, into memory, so that a search reads only the parts that it needs."""
    try:
        return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]
    except (OSError, ValueError, EOFError) as error:
        raise UserError(f"{folder}: is damaged ({error}). Build it again.") from error
