"""Engines that translate pieces of text: checkpoints, IndicTrans2 and web services."""

from pathlib import Path

from sandarbha.errors import DirectionError
from sandarbha.files.location import Location
from sandarbha.files.result_folders import MANIFEST, MARKER
from sandarbha.models.hub import MODEL_SET_KIND, ModelRef, find_model
from sandarbha.models.translators.engine import Decoding, TranslationEngine
from sandarbha.models.translators.indictrans import IndicTrans2
from sandarbha.models.translators.local import CheckpointEngine
from sandarbha.models.translators.services import Google, LibreTranslate, is_service
from sandarbha.text.languages import Direction


def _best_for(model: ModelRef, direction: Direction) -> ModelRef:
    """A run may have kept another step's weights for this direction."""
    manifest = model.manifest()
    own = manifest and manifest["best"].get(str(direction), {}).get("folder")
    return find_model(str(Path(model.name, own))) if own else model


def _member(name: str, direction: Direction) -> str:
    """The strategies bi and fs leave a set of models, each in a folder named for its directions."""
    folder = Location.of(name)
    if not ((folder / MARKER).is_file() and (folder / MARKER).read_text() == MODEL_SET_KIND):
        return name
    members = [file.parent for file in folder.files() if file.name == MANIFEST]
    for member in members:
        if str(direction) in member.name.split("+"):
            return member.uri
    raise DirectionError(f"{folder}: has models for {', '.join(own.name for own in members)}, not {direction}.")


def open_engine(name: str, direction: Direction, decoding: Decoding) -> TranslationEngine:
    if is_service(name):
        return Google(direction) if name.lower() == "google" else LibreTranslate(name, direction)
    model = find_model(_member(name, direction))
    if Path(model.name, "model.bin").is_file():
        return IndicTrans2(Path(model.name), direction, decoding)
    return CheckpointEngine(model, _best_for(model, direction), direction, decoding)
