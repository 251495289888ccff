"""Finding a model by name or path, and pinning its revision."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sandarbha.errors import UserError
from sandarbha.files.cache import user_cache
from sandarbha.files.digest import digest, record_text
from sandarbha.files.location import Location, ray_job_hint, without_credentials
from sandarbha.files.result_folders import MANIFEST, read_manifest

MODEL_KIND = "model"
MODEL_SET_KIND = "set of models"
MODEL_FORMAT = 1
RUN_FOLDER = "run"  # in a trained model's folder: logs, data and checkpoints, which are no part of the model
_WEIGHT_SAMPLES, _SAMPLE_BYTES = 1024, 1024


@dataclass(frozen=True)
class ModelRef:
    name: str
    revision: str  # a commit on the hub, or a digest of a local folder's files
    uri: str = field(default="", repr=False)  # if the folder is a copy of one in an object store

    @property
    def hub_revision(self) -> str | None:
        return None if os.path.isdir(self.name) else self.revision

    @property
    def source(self) -> str:
        """What `find_model` takes on any node."""
        return self.uri or self.name

    def manifest(self) -> dict[str, Any] | None:
        return None if self.hub_revision else trained_manifest(Location.of(self.name))

    def on_this_node(self) -> "ModelRef":
        return _downloaded(self.uri) if self.uri else self

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("ModelRef", name=self.name, revision=self.revision)


def _model_files(folder: Location) -> list[str]:
    """The files that decide a model's revision. Stored revisions depend on exactly this choice."""
    names = (file.relative_to(folder) for file in folder.files())
    return [name for name in names if not name.startswith((".", f"{RUN_FOLDER}/"))]


def weights_digest(model: ModelRef) -> str:
    """The same for a copy of a folder, as its revision is not. It reads samples from all through the weights."""
    if model.hub_revision:
        return model.revision
    samples = []
    for name in _model_files(Location.of(model.name)):
        if name.endswith((".safetensors", ".bin")):
            with open(Path(model.name, name), "rb") as stream:
                size = stream.seek(0, os.SEEK_END)
                for part in range(_WEIGHT_SAMPLES + 1):
                    stream.seek(max(0, size - _SAMPLE_BYTES) * part // _WEIGHT_SAMPLES)
                    samples.append(digest(name, size, stream.read(_SAMPLE_BYTES)))
    return digest(samples)


def model_record(model: ModelRef) -> dict[str, str]:
    """For a result that holds the model's vectors, but not the model."""
    return {
        "name": without_credentials(model.uri) or model.name,
        "revision": model.revision,
        "weights": weights_digest(model),
    }


def find_recorded_model(record: dict[str, Any], holder: str, name: str | None = None) -> ModelRef:
    """The model of a record. `name` is where it is now, if it has moved."""
    model = find_model(name or record["name"])
    if model.hub_revision and model.name == record["name"]:
        return ModelRef(model.name, record["revision"])
    if (now := model_record(model))["weights"] != record["weights"]:
        change = f"not {now['name']}" if now["name"] != record["name"] else "which has changed since"
        raise UserError(
            f"The {holder} was built with the model {record['name']}, {change}. Their vectors do not compare. "
            f"Use the first model, or build the {holder} afresh."
        )
    return model


def trained_manifest(folder: Location) -> dict[str, Any] | None:
    """The manifest of a model that Sandarbha trained. Other people's models have none."""
    return read_manifest(folder, MODEL_KIND, MODEL_FORMAT) if (folder / MANIFEST).is_file() else None


def _downloaded(uri: str) -> ModelRef:
    folder = Location.of(uri)
    if not (names := _model_files(folder)):
        raise UserError(f"{folder}: holds no model. Check the name and your access to it.")
    revision = digest(
        str(folder), [(name, folder.filesystem.get_file_info((folder / name).path).mtime) for name in names]
    )

    def copy(target: Path) -> None:
        for name in names:
            (folder / name).copy_to(Location.of(target / name))

    return ModelRef(str(user_cache("downloads").get_or_create_folder(f"{revision}/{folder.name}", copy)), revision, uri)


def _pin(name: str) -> Location:
    return user_cache("revisions").file(digest(name))


def cached_model(name: str) -> ModelRef | None:
    """The revision of `name` that is already on this machine, if any."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        stats = {name: (folder / name).stat() for name in _model_files(Location.of(folder))}
        stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
        return ModelRef(str(folder.resolve()), digest(stamps))
    if (pin := _pin(name)).is_file():
        return ModelRef(name, pin.read_text())
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    return ModelRef(name, Path(config).parent.name) if isinstance(config, str) else None


def find_model(name: str) -> ModelRef:
    """The revision first used on this machine wins over any newer one, so that reruns agree and work offline."""
    if "://" in name:
        return _downloaded(name)
    model = cached_model(name) or _fetched(name)
    if model.hub_revision and not _pin(name).is_file():
        _pin(name).write(model.revision.encode())
    return model


def _fetched(name: str) -> ModelRef:
    from huggingface_hub import hf_hub_download

    try:
        return ModelRef(name, Path(hf_hub_download(name, "config.json")).parent.name)
    except Exception as error:  # the hub client's errors share no base class
        raise UserError(
            f"Model {name!r} is not a folder here and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network; for a gated model, accept its terms "
            f"and set HF_TOKEN.{ray_job_hint(name)}"
        ) from error
