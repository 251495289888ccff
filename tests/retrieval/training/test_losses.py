"""Each loss, against its formula worked out by hand."""

import math

import pytest
import torch

from sandarbha.models.hub import find_model
from sandarbha.models.language_model import LanguageModel
from sandarbha.retrieval.training import losses
from sandarbha.retrieval.training.networks import max_sim
from tests.support import tiny


def sigmoid(logit):
    return 1 / (1 + math.exp(-logit))


def test_dot_and_concat_losses():
    expected = -math.log(sigmoid(1)) - math.log(1 - sigmoid(-2)) - math.log(sigmoid(0.5)) - math.log(1 - sigmoid(3))
    assert losses.binary_loss(torch.tensor([1, -2, 0.5, 3]), [2, 2]) == pytest.approx(expected)
    assert losses.dot_loss(torch.tensor([2.0, -4, 1, 6]), [2, 2], width=4) == pytest.approx(expected)


def test_infonce_loss():
    queries, spans = torch.tensor([[1.0, 0], [0, 1]]), torch.tensor([[0.6, 0.8], [0, 1], [1, 0]])
    excluded = torch.tensor([[False, False, True], [False] * 3])
    first = math.exp(1.2) / (math.exp(1.2) + 1)
    second = math.exp(2) / (math.exp(1.6) + math.exp(2) + 1)
    assert losses.infonce_loss(queries, spans, [0, 1], excluded, 0.5) == pytest.approx(-math.log(first * second))


def test_colbert_loss():
    query, spans = torch.tensor([[1.0, 0], [0, 1]]), torch.tensor([[[1, 0], [0.6, 0.8]], [[0.8, 0.6], [-1, 0]]])
    scores = max_sim(query.expand(2, 2, 2), spans)
    assert scores.tolist() == pytest.approx([1 + 0.8, 0.8 + 0.6])
    assert losses.softmax_loss(scores, [2]) == pytest.approx(-math.log(sigmoid(0.4)))


def test_distillation_loss():
    learnt, taught = sigmoid((0.5 - 0.3) / 0.1), sigmoid((4 - 7) / 3)
    expected = taught * math.log(taught / learnt) + (1 - taught) * math.log((1 - taught) / (1 - learnt))
    loss = losses.distillation_loss(torch.tensor([[0.5, 0.3]]), torch.tensor([[4.0, 7]]), 0.1, 3)
    assert loss == pytest.approx(expected)


def test_replug_loss():
    retrieved, helpful = sigmoid((0.5 - 0.3) / 0.1), sigmoid((2 - 2.5) / 0.5)
    expected = retrieved * math.log(retrieved / helpful) + (1 - retrieved) * math.log((1 - retrieved) / (1 - helpful))
    loss = losses.replug_loss(torch.tensor([[0.5, 0.3]]), torch.tensor([[2.5, 2]]), 0.1, 0.5)
    assert loss == pytest.approx(expected)


def test_a_language_models_losses_are_transformers_own(tmp_path, private_cache):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = tiny.encoder(tmp_path, "GPT2", texts := [row["en"] for row in tiny.rows(50)])
    network, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    expected, answer = [], tokenizer(f" {texts[9]}")["input_ids"]
    for prompt_ids in tokenizer(texts[:4])["input_ids"]:
        labels = torch.tensor([[-100] * len(prompt_ids) + answer])
        expected.append(network(torch.tensor([prompt_ids + answer]), labels=labels).loss.item())
    assert LanguageModel(find_model(folder), "cpu").losses(texts[:4], texts[9]) == pytest.approx(expected, rel=1e-5)


def test_close_scores_stay_apart_under_autocast():
    queries, spans = torch.tensor([[1.0, 0.0]]), torch.tensor([[0.901, 0.0], [0.9, 0.0]])
    with torch.autocast("cpu", torch.bfloat16):
        loss = losses.infonce_loss(queries, spans, [0], torch.zeros(1, 2, dtype=torch.bool), 0.001)
    assert float(loss) == pytest.approx(0.3133, abs=0.001)  # log(1 + 1/e)
