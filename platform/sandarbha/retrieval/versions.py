"""Replace the files of a lexicon or an index in one step.

Each build is written to a new folder, `versions/NAME`. The manifest is then rewritten to name it, and only after that
are older versions deleted. So a failed build leaves the last good one readable.
"""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandarbha import __version__
from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache
from sandarbha.files.location import Location
from sandarbha.files.result_folders import MANIFEST

Manifest = dict[str, Any]  # the contents of manifest.json, or a part of them
_VERSIONS = "versions"


@contextmanager
def new_version(folder: Location, manifest: Manifest) -> Iterator[Path]:
    """Yield a local folder to fill, and publish it when the block ends. The block may still add to `manifest`."""
    version = folder / _VERSIONS / uuid.uuid4().hex
    with tempfile.TemporaryDirectory() as scratch:
        local = Path(scratch if folder.bucket else version.path)
        local.mkdir(parents=True, exist_ok=True)
        yield local
        if folder.bucket:
            Location.of(local).copy_folder_to(version)
    (folder / MANIFEST).write_json(manifest | {"sandarbha": __version__, "version": version.name})
    names = {file.relative_to(version.parent).partition("/")[0] for file in version.parent.files()}
    for old_name in names - {version.name}:
        (version.parent / old_name).delete_folder()


def local_version(folder: Location, manifest: Manifest) -> Path:
    """The local path of the version that `manifest` names. One in an object store is downloaded once."""
    version = folder / _VERSIONS / manifest["version"]
    if not version.is_folder():
        raise UserError(f"{version}: is missing. Copy the whole of {folder.name}, or build it again.")
    if not folder.bucket:
        return Path(version.path)
    downloads = user_cache("downloads")
    return downloads.get_or_create_folder(version.name, lambda path: version.copy_folder_to(Location.of(path)))
