"""Bi-encoders, cross-encoders and ColBERT, each around the sentence-transformers model that it is saved as."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import dropout_settings, load_config
from sandarbha.models.retrievers import load_retriever, retriever_conventions
from sandarbha.retrieval.training.prepare import MARK_TOKENS, token_room
from sandarbha.retrieval.training.recipe import RetrievalRecipe


class TunedTokens(nn.Module):  # type: ignore[misc]
    """A frozen embedding table, plus a change to the rows that the data uses.

    Most of a multilingual model's weights are rows for other languages, and updating them would cost more than a step.
    Adam's steps have the size of its learning rate, so `scale` multiplies the rate of these rows.
    """

    def __init__(self, table: Any, used: Sequence[int], scale: float) -> None:
        super().__init__()
        self.table, self._scale = table.requires_grad_(False), scale
        self.changes = nn.Embedding.from_pretrained(torch.zeros(len(used) + 1, table.embedding_dim), False, 0)
        places = torch.zeros(table.num_embeddings, dtype=torch.long)
        places[list(used)] = torch.arange(1, len(used) + 1)
        self.register_buffer("places", places, persistent=False)

    def forward(self, ids: Any) -> Any:
        return self.table(ids) + self._scale * self.changes(self.places[ids])

    def merged(self) -> Any:
        self.table.weight.data.index_add_(0, self.places.nonzero()[:, 0], self.changes.weight.data[1:] * self._scale)
        return self.table


class Network(nn.Module):  # type: ignore[misc]
    """`encode` gives what `paired` and `crossed` take."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    @property
    def transformer(self) -> Any:
        return self.inner[0].auto_model

    @property
    def config(self) -> Any:
        return self.transformer.config

    def gradient_checkpointing_enable(self, options: dict[str, Any]) -> None:
        self.transformer.gradient_checkpointing_enable(options)

    def enable_input_require_grads(self) -> None:
        self.transformer.enable_input_require_grads()

    def forward(self, loss: Callable[["Network"], Any]) -> Any:
        """DeepSpeed expects one call for each backward pass, and a loss runs the encoder several times."""
        return loss(self)

    def _run(self, inputs: Sequence[Any], task: str | None = None) -> Any:
        features = self.inner.preprocess(inputs, prompt=self.inner.prompts.get(task) or None, task=task)
        device = next(self.parameters()).device
        moved = {name: own.to(device) if torch.is_tensor(own) else own for name, own in features.items()}
        return self.inner(moved, task=task)

    def encode(self, texts: Sequence[str], task: str) -> Any:
        """`task` is `query` or `document`."""
        raise NotImplementedError

    def paired(self, queries: Any, owners: Sequence[int], spans: Any) -> Any:
        """The score of each span with the query that owns it."""
        raise NotImplementedError

    def crossed(self, queries: Any, spans: Any) -> Any:
        """A row for each query, and a column for each span."""
        return torch.stack([self.paired(queries, [owner] * len(spans), spans) for owner in range(len(queries))])

    def save(self, folder: Path) -> None:
        if isinstance(tokens := self.transformer.get_input_embeddings(), TunedTokens):
            self.transformer.set_input_embeddings(tokens.merged())
        self.inner.save(str(folder), create_model_card=False)


class BiEncoder(Network):
    def encode(self, texts: Sequence[str], task: str) -> Any:
        return self._run(texts, task)["sentence_embedding"].float()

    def paired(self, queries: Any, owners: Sequence[int], spans: Any) -> Any:
        return (queries[list(owners)] * spans).sum(dim=1)

    def crossed(self, queries: Any, spans: Any) -> Any:
        return queries @ spans.to(queries.device).T


class LateInteraction(Network):
    def encode(self, texts: Sequence[str], task: str) -> Any:
        """A masked token adds nothing: in a query it is zero, and in a span it repeats one that is not masked."""
        found = self._run(texts, task)
        vectors, mask = found["token_embeddings"].float(), found["attention_mask"].bool()
        filler = 0 if task == "query" else vectors[torch.arange(len(mask)), mask.int().argmax(dim=1)][:, None]
        return torch.where(mask[..., None], vectors, filler)

    def paired(self, queries: Any, owners: Sequence[int], spans: Any) -> Any:
        return max_sim(queries[list(owners)], spans.to(queries.device))


def max_sim(queries: Any, spans: Any) -> Any:
    return (queries @ spans.transpose(1, 2)).amax(dim=2).sum(dim=1)


class CrossEncoder(Network):
    def encode(self, texts: Sequence[str], task: str) -> Any:
        return list(texts)

    def paired(self, queries: Any, owners: Sequence[int], spans: Any) -> Any:
        pairs = [(queries[owner], span) for owner, span in zip(owners, spans, strict=True)]
        return self._run(pairs)["scores"].float().view(-1)


def _bi_encoder(model: ModelRef, recipe: RetrievalRecipe, **options: Any) -> Network:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Normalize, Pooling

    own, loaded = retriever_conventions(model, recipe.pooling), load_retriever("SentenceTransformer", model, **options)
    modules = [module for module in loaded if not isinstance(module, Normalize)]
    if own.pooling:
        modules = [modules[0], Pooling(modules[0].get_embedding_dimension(), own.pooling)]
    similarity, ending = ("dot", []) if recipe.architecture == "dot" else ("cosine", [Normalize()])
    prompts = {"query": own.query_prefix, "document": own.passage_prefix}
    inner = SentenceTransformer(modules=modules + ending, device="cpu", prompts=prompts, similarity_fn_name=similarity)
    return BiEncoder(inner)


def _late(model: ModelRef, tokens: int, **options: Any) -> Network:
    inner = load_retriever("MultiVectorEncoder", model, **options)
    if inner[0].query_expansion:  # as published, it cuts a query off at 32 tokens
        inner[0].query_expansion = inner[0].query_expansion | {"strategy": "min"}
    inner[0].query_length = inner[0].document_length = tokens
    return LateInteraction(inner)


def _cross_encoder(model: ModelRef, **options: Any) -> Network:
    from tokenizers.processors import TemplateProcessing

    options["model_kwargs"]["ignore_mismatched_sizes"] = True  # a classifier of several labels gets a new head
    inner = load_retriever("CrossEncoder", model, num_labels=1, **options)
    if (tokenizer := inner.tokenizer).sep_token is None:  # as GPT-2, which has only an end of text
        end = tokenizer.eos_token
        marks = [(end, tokenizer.eos_token_id)]
        tokenizer.backend_tokenizer.post_processor = TemplateProcessing("$A", f"$A {end} $B", marks)
    return CrossEncoder(inner)


def load_network(model: ModelRef, recipe: RetrievalRecipe, used_tokens: Sequence[int] | None = None) -> Network:
    """With `used_tokens`, it is made ready to train."""
    model = model.on_this_node()
    config, tokens = load_config(model), token_room(recipe, model) + MARK_TOKENS
    changes = dropout_settings(config, recipe.dropout)
    if recipe.layers:
        changes["num_hidden_layers"] = min(recipe.layers, config.num_hidden_layers)
    options = {"config_kwargs": changes, "model_kwargs": {"dtype": torch.float32}}
    if recipe.architecture == "concat":
        network, tokens = _cross_encoder(model, **options), 2 * tokens
    elif recipe.architecture == "colbert":
        network = _late(model, tokens, **options)
    else:
        network = _bi_encoder(model, recipe, **options)
    tokenizer, transformer = network.inner.tokenizer, network.transformer
    network.inner.max_seq_length = tokens
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
        transformer.config.pad_token_id = tokenizer.pad_token_id
    if used_tokens is not None:
        scale = (recipe.token_learning_rate or recipe.training.learning_rate) / recipe.training.learning_rate
        transformer.set_input_embeddings(TunedTokens(transformer.get_input_embeddings(), used_tokens, scale))
        if getattr(transformer, "pooler", None) is not None:  # it is not used, and ZeRO would wait for its gradient
            transformer.pooler.requires_grad_(False)
    return network
