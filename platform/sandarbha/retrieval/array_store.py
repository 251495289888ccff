"""Folders of arrays. A new version is written beside the last, and the manifest then points to it."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha import __version__
from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache
from sandarbha.files.location import Location
from sandarbha.files.result_folders import MANIFEST

_VERSIONS = "versions"


@contextmanager
def new_version(folder: Location, manifest: dict[str, Any]) -> Iterator[Path]:
    """A local folder to fill. It is published with `manifest` as that stands at the end."""
    version = folder / _VERSIONS / uuid.uuid4().hex
    with tempfile.TemporaryDirectory() as scratch:
        local = Path(scratch if folder.bucket else version.path)
        local.mkdir(parents=True, exist_ok=True)
        yield local
        if folder.bucket:
            Location.of(local).copy_folder_to(version)
    (folder / MANIFEST).write_json(manifest | {"sandarbha": __version__, "version": version.name})
    for name in {file.relative_to(version.parent).partition("/")[0] for file in version.parent.files()}:
        if name != version.name:
            (version.parent / name).delete_folder()


def local_version(folder: Location, manifest: dict[str, Any]) -> Path:
    """The published version, on this machine."""
    version = folder / _VERSIONS / manifest["version"]
    if not version.is_folder():
        raise UserError(f"{version}: is missing. Copy the whole of {folder.name}, or build it again.")
    if not folder.bucket:
        return Path(version.path)
    return user_cache("downloads").get_or_create_folder(
        version.name, lambda new: version.copy_folder_to(Location.of(new))
    )


def save_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def open_arrays(folder: Path, *names: str) -> list[NDArray[Any]]:
    """Mapped into memory, so that a search reads only what it needs."""
    try:
        return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]
    except (OSError, ValueError, EOFError) as error:
        raise UserError(f"{folder}: is damaged ({error}). Build it again.") from error
