"""What a client is told when a deployment is full."""

from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from tests.serving.helpers import HELD, kannada_request


def test_overload_gets_a_503_with_retry_after(client, service):
    with ThreadPoolExecutor(48) as clients, service.holding():  # the translator takes 16, and queues 16
        sent = [clients.submit(client.post, "/translate", json=kannada_request(HELD, meaning)) for meaning in range(48)]
        wait(sent, 60, FIRST_COMPLETED)
    replies = [request.result() for request in sent]
    assert {(reply.status_code, reply.headers.get("Retry-After")) for reply in replies} == {(200, None), (503, "1")}
    assert 'route="/translate",status="503"' in client.get("/metrics").text
