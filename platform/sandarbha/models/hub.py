"""Finding a model on the Hugging Face hub, on disk or in an object store, and pinning its revision.

To pin a hub model is to note, in this machine's cache, the commit that was first used, and to use that from then on.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache
from sandarbha.files.digest import digest, record_text
from sandarbha.files.location import Location, ray_job_hint, without_credentials
from sandarbha.files.result_folders import MANIFEST, read_manifest

MODEL_KIND = "model"  # this and the next are kinds of result folder
MODEL_SET_KIND = "set of models"  # a folder with a model for each direction, or for each group of directions
MODEL_FORMAT = 1
RUN_FOLDER = "run"  # in a trained model's folder: logs, data and checkpoints, which are no part of the model
_WEIGHT_SAMPLES, _SAMPLE_BYTES = 1024, 1024


@dataclass(frozen=True)
class ModelRef:
    """One exact version of a model. Get one from `find_model`."""

    name: str  # on the hub, or the path of a local folder
    revision: str  # a commit on the hub, or a digest of a local folder's files
    uri: str = field(default="", repr=False)  # the original, if the folder is a copy of one in an object store

    @property
    def hub_revision(self) -> str | None:
        """The `revision` to give to a loader: the hub's commit, or None for a local folder."""
        return None if os.path.isdir(self.name) else self.revision

    @property
    def source(self) -> str:
        """The name by which `find_model` finds this model on any node of a cluster."""
        return self.uri or self.name

    def manifest(self) -> dict[str, Any] | None:
        """The model's manifest if Sandarbha trained it, and otherwise None."""
        return None if self.hub_revision else trained_manifest(Location.of(self.name))

    def on_this_node(self) -> "ModelRef":
        """The same model as this machine can load it, downloading it if it is in an object store."""
        return _copy_from_store(self.uri) if self.uri else self

    def key_text(self) -> str:
        """Write out this record for `digest`."""
        return record_text("ModelRef", name=self.name, revision=self.revision)


def _model_files(folder: Location) -> list[str]:
    """The files that decide a model's revision. Stored revisions depend on exactly this choice."""
    names = (file.relative_to(folder) for file in folder.files())
    return [name for name in names if not name.startswith((".", f"{RUN_FOLDER}/"))]


def weights_digest(model: ModelRef) -> str:
    """Hash samples from all through a model's weights. Unlike the revision, this is the same for a copied folder."""
    if model.hub_revision:
        return model.revision
    samples = []
    for name in _model_files(Location.of(model.name)):
        if name.endswith((".safetensors", ".bin")):
            with open(Path(model.name, name), "rb") as stream:
                size = stream.seek(0, os.SEEK_END)
                for sample in range(_WEIGHT_SAMPLES + 1):
                    stream.seek(max(0, size - _SAMPLE_BYTES) * sample // _WEIGHT_SAMPLES)
                    samples.append(digest(name, size, stream.read(_SAMPLE_BYTES)))
    return digest(samples)


def model_record(model: ModelRef) -> dict[str, str]:
    """Identify a model in the manifest of a result, such as an index, that holds its vectors but not its weights."""
    name = without_credentials(model.uri) or model.name
    return {"name": name, "revision": model.revision, "weights": weights_digest(model)}


def find_recorded_model(record: dict[str, str], holder: str, name: str | None = None) -> ModelRef:
    """Find the model that `model_record` described, and refuse it if its weights have changed.

    `holder` is what to call the result in that message. `name` is where the model is now, if it has moved.
    """
    model = find_model(name or record["name"])
    if model.hub_revision and model.name == record["name"]:
        return ModelRef(model.name, record["revision"])
    if (current := model_record(model))["weights"] != record["weights"]:
        change = f"not {current['name']}" if current["name"] != record["name"] else "which has changed since"
        raise UserError(
            f"The {holder} was built with the model {record['name']}, {change}. Their vectors do not compare. "
            f"Use the first model, or build the {holder} afresh."
        )
    return model


def trained_manifest(folder: Location) -> dict[str, Any] | None:
    """Read the manifest of a model that Sandarbha trained. Other people's models have none, and give None."""
    return read_manifest(folder, MODEL_KIND, MODEL_FORMAT) if (folder / MANIFEST).is_file() else None


def _copy_from_store(uri: str) -> ModelRef:
    """Download a model from an object store to this machine's cache, unless the same files are there."""
    folder = Location.of(uri)
    if not (names := _model_files(folder)):
        raise UserError(f"{folder}: holds no model. Check the name and your access to it.")
    stamps = [(name, folder.filesystem.get_file_info((folder / name).path).mtime) for name in names]
    revision = digest(str(folder), stamps)

    def copy(target: Path) -> None:
        for name in names:
            (folder / name).copy_to(Location.of(target / name))

    return ModelRef(str(user_cache("downloads").get_or_create_folder(f"{revision}/{folder.name}", copy)), revision, uri)


def _pin_file(name: str) -> Location:
    return user_cache("revisions").file(digest(name))


def cached_model(name: str) -> ModelRef | None:
    """Find a model without using the network: a folder, a pinned revision or one in the hub's cache. Else None."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        stats = {name: (folder / name).stat() for name in _model_files(Location.of(folder))}
        stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
        return ModelRef(str(folder.resolve()), digest(stamps))
    if (pin := _pin_file(name)).is_file():
        return ModelRef(name, pin.read_text())
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    return ModelRef(name, Path(config).parent.name) if isinstance(config, str) else None


def find_model(name: str) -> ModelRef:
    """Resolve a hub name, a folder or an object store's URI to one version of a model.

    The revision that was first used on this machine wins over any newer one, so that reruns agree and work offline.
    """
    if "://" in name:
        return _copy_from_store(name)
    model = cached_model(name) or _fetch_from_hub(name)
    if model.hub_revision and not _pin_file(name).is_file():
        _pin_file(name).write(model.revision.encode())
    return model


def _fetch_from_hub(name: str) -> ModelRef:
    from huggingface_hub import hf_hub_download

    try:
        return ModelRef(name, Path(hf_hub_download(name, "config.json")).parent.name)
    except Exception as error:  # the hub client's errors share no base class
        raise UserError(
            f"Model {name!r} is not a folder here and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network; for a gated model, accept its terms "
            f"and set HF_TOKEN.{ray_job_hint(name)}"
        ) from error
