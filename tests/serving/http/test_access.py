"""API keys, and the rule that a server with none keeps to loopback."""

import socket

import pytest

from sandarbha import UserError
from sandarbha.serving.http.access import Access
from sandarbha.serving.steps.calls import Refusal
from tests.serving.helpers import API_KEY, kannada_request
from tests.support import toy


def test_routes_need_a_key_and_health_checks_do_not(client):
    del client.headers["Authorization"]
    for route in ("/translate", "/detect", "/legal/label", "/legal/summarize", "/search"):
        assert client.post(route, json=kannada_request(1)).status_code == 401
        wrong_key = {"Authorization": f"Bearer {API_KEY[:-1]}"}
        assert client.post(route, json=kannada_request(1), headers=wrong_key).status_code == 403
    assert [client.get(route).status_code for route in ("/metrics", "/healthz", "/readyz")] == [401, 200, 200]


def test_only_loopback_is_served_without_a_key(monkeypatch, served_folder):
    monkeypatch.delenv("SANDARBHA_API_KEYS", raising=False)
    # The port is taken, so the server could not listen even if its check let it.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ["--host", "0.0.0.0", "--port", taken.getsockname()[1]]
        process = toy.run("serve", "--index", served_folder / "index", *options)
    assert process.returncode == 2 and "SANDARBHA_API_KEYS" in process.stderr
    Access.for_host("0.0.0.0", "none").check_host("example.org")
    local = Access.for_host("::1", "auto")
    local.check_host("localhost")
    with pytest.raises(Refusal, match="only as localhost"):
        local.check_host("example.org")
    with pytest.raises(UserError, match="is not set"):
        Access.for_host("127.0.0.1", "required")
