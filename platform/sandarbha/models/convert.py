"""Converting a sentence-transformers model to int8 for CTranslate2, once for each revision."""

import json
import logging
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from sandarbha.files.cache import user_cache
from sandarbha.files.digest import digest
from sandarbha.models import last_layer
from sandarbha.models.hub import ModelRef
from sandarbha.runtime.programs import run_program

log = logging.getLogger(__name__)

_INT8_ARCHITECTURES = {"bert", "xlm-roberta", "distilbert"}


def _cache_key(model: ModelRef) -> str:
    return f"{Path(model.name).name}-{digest(model.name, model.revision, 2)}"


def is_converted(model: ModelRef) -> bool:
    """Whether this machine has already converted the model."""
    return user_cache("encoders").file(_cache_key(model)).is_folder()


def prepare_encoder(model: ModelRef) -> Path:
    """The folder with the model's tokenizer and, if CTranslate2 can run it, its int8 weights."""

    def convert(folder: Path) -> None:
        log.info("Fetching and converting %s. This happens once.", model.name)
        # A process of its own gives back the gigabytes that torch and the float weights take.
        failure = f"Model {model.name!r} does not load in sentence-transformers"
        run_program(failure, sys.executable, "-m", __name__, model.name, model.revision, folder)

    return user_cache("encoders").get_or_create_folder(_cache_key(model), convert)


def load_float_model(model: ModelRef, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model.name, revision=model.hub_revision, device=device)


def _head(modules: list[Any]) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """The pooling and dense layers as settings and arrays, or None if they are of a kind not written here."""
    layers = [module for module in modules if type(module).__name__ != "Normalize"]
    kinds = [type(layer).__name__ for layer in layers]
    if kinds[:1] != ["Pooling"] or set(kinds[1:]) - {"Dense"} or layers[0].pooling_mode not in ("cls", "mean"):
        return None
    activations = [type(dense.activation_function).__name__ for dense in layers[1:]]
    if set(activations) - {"Tanh", "Identity"}:
        return None
    arrays = {}
    for index, dense in enumerate(layers[1:]):
        weight, bias = dense.linear.weight.detach().float().numpy(), dense.linear.bias
        arrays[f"weight{index}"] = weight
        arrays[f"bias{index}"] = np.zeros(len(weight), np.float32) if bias is None else bias.detach().float().numpy()
    return {"pooling": layers[0].pooling_mode, "activations": activations}, arrays


def _convert(model: ModelRef, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    encoder = load_float_model(model, "cpu")
    network, head = encoder[0].auto_model, _head(list(encoder)[1:])
    settings: dict[str, Any] = {"int8": False, "max_tokens": min(encoder.max_seq_length or 512, 512)}

    class LoadedConverter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: object, **__: object) -> Any:
            # CTranslate2 expects XLM-R inside a classifier.
            is_xlm = network.config.model_type == "xlm-roberta"
            return SimpleNamespace(roberta=network, config=network.config) if is_xlm else network

        def load_tokenizer(self, *_: object, **__: object) -> Any:
            return encoder.tokenizer

    config = network.config
    if head and config.model_type in _INT8_ARCHITECTURES and not encoder.default_prompt_name:
        is_deep_bert = config.model_type == "bert" and config.hidden_act == "gelu" and config.num_hidden_layers > 1
        apart = last_layer.take_off(network) if is_deep_bert and head[0]["pooling"] == "cls" else {}
        with tempfile.TemporaryDirectory() as config_folder:
            config.save_pretrained(config_folder)
            LoadedConverter(config_folder).convert(str(folder), quantization="int8")
        (folder / "vocabulary.json").write_text("[]")  # it is given ids, and LaBSE's list takes a second to load
        if apart:
            np.savez(folder / last_layer.FILE, **apart)
        np.savez(folder / "head.npz", **head[1])
        settings |= head[0] | {"int8": True}
    folder.mkdir(exist_ok=True)
    encoder.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "encoder.json").write_text(json.dumps(settings))


if __name__ == "__main__":
    _convert(ModelRef(*sys.argv[1:3]), Path(sys.argv[3]))
