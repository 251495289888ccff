"""Rollouts, crashes and Ctrl-C. These change the shared server and then stop it, so they run last."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.serving.helpers import AUTHORIZATION, BROKEN, HELD, SECRET, kannada_request
from tests.support import tiny, toy
from tests.support.servers import family, kill, load, titled, until


@pytest.fixture(scope="module", autouse=True)
def stop_server_afterwards(server):
    """Free its memory for the rest of the session, even if the Ctrl-C test is not selected."""
    with server:
        yield


@pytest.mark.slow
def test_a_new_model_rolls_out_with_no_failed_request(server, served_folder):
    def model_that_answers(client):
        fields = {"q": "Yes", "source": "en", "target": "te"}
        reply = client.post(f"{server.url}/translate", json=fields, headers=AUTHORIZATION)
        return reply.json()["model"].partition("@")[0] if reply.is_success else reply.text

    tiny.other_family(served_folder / "newer", "marian", tiny.texts(tiny.rows(200)), init_std=0.4)
    config = served_folder / "serve.yaml"
    config.write_text(config.read_text().replace("/marian", "/lacking"))
    with load(4, model_that_answers) as models:
        server.process.send_signal(signal.SIGUSR1)
        until(lambda: "old models are still serving" in server.stderr)
        config.write_text(config.read_text().replace("/lacking", "/newer"))
        server.process.send_signal(signal.SIGUSR1)
        until(lambda: "new models are serving" in server.stderr, 400)
        until(lambda: len(list(titled(server.process, "ServeReplica"))) == 8)  # the old replicas have stopped
    assert set(models) == {"marian", "newer"} and models[-1] == "newer"


@pytest.mark.slow
@pytest.mark.parametrize(("deployment", "status", "retry_after"), [("translator-1", 503, "1"), ("gateway", 500, None)])
def test_killing_a_replica_fails_no_request_that_is_retried_once(
    server, service, client, deployment, status, retry_after
):
    def send(client, meaning):
        return client.post(f"{server.url}/translate", json=kannada_request(meaning), headers=AUTHORIZATION)

    def retry_if_failed(client, meaning, reply):
        if reply.is_success:
            return reply
        time.sleep(int(reply.headers.get("Retry-After", 1)))
        return send(client, meaning)

    (replica,) = titled(server.process, f"ServeReplica:sandarbha:{deployment}")
    with load(4, lambda client: retry_if_failed(client, 1, send(client, 1)).status_code) as statuses:
        until(lambda: len(statuses) > 8)
        with ThreadPoolExecutor(1) as other_client, service.holding():
            in_flight = other_client.submit(send, client, HELD)
            # The service has its text and does not answer, so the request is inside both replicas.
            until(lambda: any(kannada_request(HELD)["q"] in batch for batch in service.batches))
            kill([replica])
            failure = in_flight.result(120)
        assert (failure.status_code, failure.headers.get("Retry-After")) == (status, retry_after)
        assert retry_if_failed(client, HELD, failure).json()["translatedText"] == toy.WORDS["en"][HELD]
        answered = len(statuses)
        until(lambda: len(statuses) > answered + 20)  # more than were under way, so the new replica gave them
    assert set(statuses) == {200}


def test_no_text_is_logged_and_ctrl_c_stops_everything(server, client):
    for route in ("/search", "/read", "/"):
        client.get(route, params={"q": SECRET})
    client.post("/translate", json=kannada_request(1) | {"q": f"{toy.WORDS['kn'][BROKEN]} {SECRET}"})
    client.post("/legal/summarize", json={"text": SECRET, "persona": SECRET})
    upload = {"file": (f"{SECRET}.txt", kannada_request(1)["q"])}
    url = client.post("/translate_file", data={"source": "kn", "target": "en"}, files=upload).json()[
        "translatedFileUrl"
    ]
    assert client.get(url).is_success
    addresses = {socket.laddr.ip for process in family(server.process) for socket in process.net_connections()}
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    raylet_arguments = next(titled(server.process, "raylet/raylet")).cmdline()
    log_folder = Path(next(word for word in raylet_arguments if word.startswith("--log_dir=")).partition("=")[2])
    assert not server.stop() and server.stderr.endswith("Stopped.\n")
    logs = b"".join(file.read_bytes() for file in log_folder.rglob("*") if file.is_file())
    assert b"/search" in logs and SECRET.encode() not in logs + server.stderr.encode()
    assert url.rpartition("/")[2].encode() not in logs
