"""Converting a checkpoint for CTranslate2, once for each revision."""

import json
import logging
from pathlib import Path

from sandarbha.models.seq2seq.checkpoint import Checkpoint, Family, cached_part, load_network
from sandarbha.models.torch_types import PreTrainedModel

log = logging.getLogger(__name__)


def save_converted(
    network: PreTrainedModel, family: Family, end: int | None, unknown: int | None, folder: Path
) -> None:
    """Save a network in CTranslate2's format, with the token ids, written as numerals, for its vocabulary.

    It gets no start token either: each call names its own. CTranslate2's loaders would guess both from the tokenizer's
    class, and guess wrongly for IndicBART.
    """
    import torch
    from ctranslate2.converters import transformers as loaders

    network.config.normalize_before = family != "marian"
    network.config.normalize_embedding = family in ("indicbart", "mbart50")
    # Marian's own loader starts from a zero vector, which fine-tuning in transformers does not keep.
    loader = {"t5": loaders.T5Loader, "nllb": loaders.M2M100Loader}.get(family, loaders.BartLoader)()
    with torch.no_grad():
        spec = loader.get_model_spec(network)
    numerals = list(map(str, range(network.config.vocab_size)))
    spec.register_source_vocabulary(numerals)
    spec.register_target_vocabulary(numerals)
    spec.config.bos_token = spec.config.eos_token = str(end)
    spec.config.unk_token = str(unknown)
    spec.config.decoder_start_token = None
    spec.validate()
    spec.optimize(quantization=None)
    folder.mkdir()
    spec.save(str(folder))


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    log.info("Converting %s. This happens once.", checkpoint.model.name)
    end, unknown = map(checkpoint.subwords.find, ("</s>", "<unk>"))
    save_converted(load_network(checkpoint.model), checkpoint.conventions.family, end, unknown, folder)


def converted_folder(checkpoint: Checkpoint) -> Path:
    """Convert a checkpoint unless that is done, and return the folder. It is float32; CTranslate2 quantises on load."""
    return cached_part(checkpoint.model, "ctranslate2", lambda new: _convert(checkpoint, new))


def converted_token_count(checkpoint: Checkpoint) -> int:
    """How many tokens the converted model can write. Its tokenizer may have fewer."""
    return len(json.loads((converted_folder(checkpoint) / "shared_vocabulary.json").read_bytes()))
