"""The search steps, with a stand-in model and no Ray."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np

from sandarbha.serving.steps import search
from sandarbha.serving.steps.calls import Host, run_batch


def test_a_model_in_another_deployment_answers_as_it_would_in_the_index(monkeypatch):
    model = SimpleNamespace(
        vectors=lambda texts, are_queries: np.array([[len(text), are_queries] for text in texts]),
        scores=lambda query, texts: np.array([text.count(query) for text in texts]),
    )
    monkeypatch.setattr(search, "load_scoring_model", lambda *_: model)

    async def enqueue(entry):
        return run_batch([entry])[0]

    host = Host(lambda _, *arguments: step.answer(*arguments), enqueue, 2, ThreadPoolExecutor(1))
    step, texts = search.ScoringStep("rerank", None, None, None, host), ["a", "b", "aba"]
    remote = search._RemoteModel(host, "rerank")
    assert asyncio.run(host.in_thread(lambda: remote.scores("a", texts))).tolist() == [1, 0, 2]
    assert asyncio.run(host.in_thread(lambda: remote.vectors(texts, True))).tolist() == [[1, 1], [1, 1], [3, 1]]
