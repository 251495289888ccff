"""Batching: what requests share, and what they must not do to each other."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from sandarbha.serving.deploy.plan import MAX_BATCHES_AT_ONCE
from sandarbha.serving.steps.calls import run_batch
from tests.serving.helpers import BROKEN, HELD, SECRET, kannada_request
from tests.support.servers import until


def open_requests(client):
    """How many other requests the gateway is working on."""
    (line,) = (line for line in client.get("/metrics").text.splitlines() if line.startswith("sandarbha_open_requests"))
    return float(line.split()[-1]) - 1


def test_texts_for_different_model_calls_share_a_batch_and_keep_their_order():
    calls = []

    def upper(texts):
        calls.append(texts)
        return map(str.upper, texts)

    assert run_batch([(upper, "a"), (list, "b"), (upper, "c")]) == ["A", "b", "C"] and calls == [["a", "c"]]


def test_an_unforeseen_error_is_logged_without_the_users_text(caplog):
    def to_numbers(texts):
        return list(map(int, texts))

    good, bad = run_batch([(to_numbers, "1"), (to_numbers, SECRET)])
    assert good == 1 and bad.status == 500 and "ValueError" in caplog.text and SECRET not in caplog.text + bad.message


def test_a_bad_or_cancelled_request_spoils_no_other_in_its_batch(client, service):
    def send(meaning, timeout=60):
        return client.post("/translate", json=kannada_request(HELD, meaning), timeout=timeout).status_code

    with ThreadPoolExecutor(16) as clients:
        with service.holding():
            # Once these hold every batch that the replica runs at once, the others must wait together in its queue.
            for count in range(1, MAX_BATCHES_AT_ONCE + 1):
                clients.submit(send, count)
                until(lambda count=count: len(service.batches) == count)
            statuses = clients.map(send, [*range(6), BROKEN, *range(6)])
            with pytest.raises(httpx.TimeoutException):
                send(14, timeout=0.5)
        assert list(statuses) == [*[200] * 6, 400, *[200] * 6]
        assert any(kannada_request(HELD, BROKEN)["q"] in batch and len(batch) > 1 for batch in service.batches)
        until(lambda: not open_requests(client))
        with service.holding():
            statuses = clients.map(send, range(16))
            until(lambda: open_requests(client) == 16)
        assert list(statuses) == [200] * 16
    assert max(map(len, service.batches)) > 4


def test_a_huge_request_does_not_hold_up_a_small_one(client, service):
    lines = "\n".join(kannada_request(HELD, meaning)["q"] for meaning in range(200))
    with ThreadPoolExecutor(1) as other_client, service.holding():
        huge = other_client.submit(client.post, "/translate", json=kannada_request(1) | {"q": lines})
        until(lambda: service.batches)
        assert client.post("/translate", json=kannada_request(500)).is_success and not huge.done()
    assert len(huge.result().json()["translatedText"].splitlines()) == 200
