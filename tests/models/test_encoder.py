"""Sentence embeddings, against sentence-transformers."""

import numpy as np
import pytest

from sandarbha.models import last_layer
from sandarbha.models.convert import prepare_encoder
from sandarbha.models.encoder import Encoder, choose_precision
from sandarbha.models.hub import find_model
from tests.support import toy

TEXTS = [toy.sentence(meanings, code) for meanings in toy.paragraphs(1, sentences=5)[0] for code in toy.WORDS]


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_vectors_match_sentence_transformers(model, precision):
    from sentence_transformers import SentenceTransformer

    reference = SentenceTransformer(model, device="cpu")
    vectors, counts = Encoder(find_model(model), precision).encode(TEXTS)
    assert (vectors * reference.encode(TEXTS, normalize_embeddings=True)).sum(axis=1).min() > 0.999
    assert counts.tolist() == [len(reference.tokenizer.tokenize(text)) for text in TEXTS]


def test_precision_follows_the_device(model):
    assert [choose_precision(find_model(model), gpu) for gpu in (False, True)] == ["int8", "float16"]


def test_text_past_the_models_limit_still_counts(model):
    start = toy.sentence(range(300), "kn")
    end, unrelated = toy.sentence(range(300, 400), "kn"), toy.sentence(range(400, 500), "kn")
    vectors, counts = Encoder(find_model(model), "int8").encode([f"{start} {end}", end, unrelated])
    assert counts[0] == 402
    assert np.dot(vectors[0], vectors[1]) > np.dot(vectors[0], vectors[2]) + 0.25


@pytest.mark.usefixtures("convert_in_process")
def test_a_last_layer_that_is_run_apart_gives_the_models_own_output(model, tmp_path):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers import AutoTokenizer, BertConfig, BertModel

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(model)
    sizes = dict(hidden_size=64, num_hidden_layers=2, num_attention_heads=4, intermediate_size=96)
    network = BertModel(BertConfig(vocab_size=len(tokenizer), **sizes))
    for weights in network.encoder.layer[-1].parameters():  # as they begin, attention is flat and biases are zero
        torch.nn.init.normal_(weights, std=0.2)
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path / "bert")
    reference = SentenceTransformer(modules=[Transformer(str(tmp_path / "bert")), Pooling(64, "cls")], device="cpu")
    reference.save(str(tmp_path / "cls"))
    cls_model = find_model(str(tmp_path / "cls"))
    assert (prepare_encoder(cls_model) / last_layer.FILE).is_file()
    encoder = Encoder(cls_model, "int8")
    assert encoder.pooled(TEXTS) == pytest.approx(reference.encode(TEXTS), abs=0.01)
    tokens = reference.encode(TEXTS, output_value="token_embeddings")
    for actual, expected in zip(encoder.encode_tokens(TEXTS), tokens, strict=True):
        assert actual == pytest.approx(expected[1:-1].numpy(), abs=0.01)
