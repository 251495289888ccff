"""Names for the types of torch and transformers, for annotations in modules that must not import either at start-up."""

from typing import TYPE_CHECKING, Any

__all__ = ["Device", "ModelConfig", "Module", "PreTrainedModel", "Tensor", "Tokenizer"]

if TYPE_CHECKING:
    from torch import Tensor
    from torch import device as Device
    from torch.nn import Module
    from transformers import PreTrainedConfig as ModelConfig
    from transformers import PreTrainedModel
    from transformers import PreTrainedTokenizerBase as Tokenizer
else:
    Device = ModelConfig = Module = PreTrainedModel = Tensor = Tokenizer = Any
