"""Train a task's model with DeepSpeed, whose ZeRO shares the optimiser's state and more among the workers."""

import math
from collections.abc import Sequence

import torch
from torch.nn import Module

from sandarbha.runtime.workers import Worker
from sandarbha.training.schedule import passes_per_step
from sandarbha.training.settings import TrainingSettings
from sandarbha.training.task import Row, Task

_OVERFLOW_IN_FLOAT16 = {"t5", "mt5"}  # model types
_CHECKPOINT_TAG = "deepspeed"
_BFLOAT16_CAPABILITY = (8, 0)  # older cards, such as the thesis's, would emulate bfloat16 slowly


def choose_precision(requested: str, gpu_capability: tuple[int, int] | None, model_type: str) -> str:
    """Resolve `auto` or `fastest` to a torch dtype's name. `gpu_capability` is CUDA's, or None on a CPU."""
    if requested not in ("auto", "fastest"):
        return requested
    if gpu_capability is None:
        return "bfloat16" if requested == "fastest" and torch.cpu._is_avx512_bf16_supported() else "float32"
    if gpu_capability >= _BFLOAT16_CAPABILITY:
        return "bfloat16"
    return "float32" if model_type in _OVERFLOW_IN_FLOAT16 else "float16"


def _deepspeed_config(settings: TrainingSettings, passes: int, precision: str, on_gpu: bool) -> dict[str, object]:
    zero: dict[str, object] = {"stage": settings.zero_stage, "reduce_bucket_size": 20_000_000}
    if settings.offload != "none":
        zero["offload_optimizer"] = {"device": "cpu", "pin_memory": on_gpu}
    if settings.offload == "all":
        zero["offload_param"] = {"device": "cpu", "pin_memory": on_gpu}
    return {
        "train_micro_batch_size_per_gpu": 1,  # DeepSpeed wants one, but only reports by it
        "gradient_accumulation_steps": passes,
        "gradient_clipping": settings.max_gradient_norm,
        "fp16": {"enabled": precision == "float16"},
        "bf16": {"enabled": precision == "bfloat16"},
        "zero_optimization": zero,
        "zero_force_ds_cpu_optimizer": False,  # torch's fused AdamW needs no compiler
    }


def _initial_model(task: Task, settings: TrainingSettings) -> Module:
    """Load the task's model and add any LoRA layers. It is seeded, so every call on every worker gives the same."""
    torch.manual_seed(settings.seed)
    model = task.load_model()
    if lora := settings.lora:
        from peft import LoraConfig, get_peft_model

        modules = lora.modules or "all-linear"
        config = LoraConfig(r=lora.rank, lora_alpha=lora.alpha, lora_dropout=lora.dropout, target_modules=modules)
        model = get_peft_model(model, config)
    return model


def _optimizer(model: Module, settings: TrainingSettings) -> torch.optim.AdamW:
    """Make an AdamW that decays matrices, but not biases or the scales of norms."""
    trainable = [tensor for tensor in model.parameters() if tensor.requires_grad]
    groups = [
        {"params": [tensor for tensor in trainable if tensor.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [tensor for tensor in trainable if tensor.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW([group for group in groups if group["params"]], settings.learning_rate, fused=True)


class DeepSpeedEngine:
    """One worker's share of the model and its optimiser. Every worker must call each method at the same point."""

    def __init__(self, task: Task, settings: TrainingSettings, worker: Worker) -> None:
        import deepspeed

        # This op would be compiled at the first start on a CPU, and serves only inference.
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
        self._task, self._settings, self._worker = task, settings, worker
        model, on_gpu = _initial_model(task, settings), worker.device.type == "cuda"
        if settings.gradient_checkpointing:
            # Under ZeRO-3, reentrant checkpointing fails on a layer that runs twice. The other kind's check of shapes
            # would fail on weights that have been emptied, though they are gathered again before they are used.
            model.gradient_checkpointing_enable({"use_reentrant": False, "determinism_check": "none"})
            model.enable_input_require_grads()
        capability = torch.cuda.get_device_capability(worker.device) if on_gpu else None
        self.precision = choose_precision(settings.precision, capability, model.config.model_type)
        self.passes = 1 if task.shares_batch else passes_per_step(settings, worker.count, on_gpu)
        config = _deepspeed_config(settings, self.passes, self.precision, on_gpu)
        self._engine = deepspeed.initialize(model=model, optimizer=_optimizer(model, settings), config=config)[0]
        self._engine.train()

    def step(self, passes: Sequence[tuple[Sequence[Row], float]], learning_rate: float) -> float:
        """Update the weights once. Return the loss over all workers, or NaN if the gradient was not finite.

        Each pass is some rows, and the factor by which to multiply their summed loss.
        """
        for group in self._engine.optimizer.param_groups:
            group["lr"] = learning_rate
        total = torch.zeros((), device=self._worker.device)
        for rows, factor in passes:
            loss = self._task.loss(self._engine, rows, self._worker.device) * factor
            total += loss.detach()
            self._engine.backward(loss * self._worker.count * self.passes)  # DeepSpeed divides by both
            self._engine.step()
        torch.distributed.all_reduce(total)
        # DeepSpeed skips a step whose gradient overflows. In float16 that is routine; otherwise the run is stuck.
        is_stuck = self.precision != "float16" and self._engine.optimizer.overflow
        return math.nan if is_stuck else float(total)

    def plain_model(self) -> Module:
        """Gather a whole float32 copy of the model, which can generate and be saved without the other workers."""
        from deepspeed.utils import safe_get_full_fp32_param

        plain = _initial_model(self._task, self._settings)
        for name, parameter in self._engine.module.named_parameters():
            if parameter.requires_grad:
                plain.get_parameter(name).data.copy_(safe_get_full_fp32_param(parameter))
        return (plain.merge_and_unload() if self._settings.lora else plain).eval()

    def save(self, folder: str) -> None:
        """Write this worker's part of a checkpoint: its trainable weights and optimiser state."""
        self._engine.save_checkpoint(folder, _CHECKPOINT_TAG, exclude_frozen_parameters=True)

    def load(self, folder: str) -> None:
        """Restore what `save` wrote."""
        # Not strict, since frozen weights come from the base model and are not saved.
        if self._engine.load_checkpoint(folder, _CHECKPOINT_TAG, load_module_strict=False)[0] is None:
            raise FileNotFoundError(f"{folder} holds no DeepSpeed checkpoint")
