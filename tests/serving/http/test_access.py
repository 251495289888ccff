"""API keys, and the rule that a server with none keeps to loopback."""

import socket

import pytest

from sandarbha import UserError
from sandarbha.serving.deploy.plan import plan_deployments
from sandarbha.serving.http.access import Access
from sandarbha.serving.steps.calls import Refusal
from tests.serving.helpers import API_KEY, FRIENDLY_SITE, kannada_request
from tests.support import toy


def test_routes_need_a_key_and_health_checks_do_not(client):
    del client.headers["Authorization"]
    legal = ("/legal/facts", "/legal/label", "/legal/summarize")
    for route in ("/translate", "/translate_file", "/detect", *legal, "/search", "/read"):
        assert client.post(route, json=kannada_request(1)).status_code == 401
        wrong_key = {"Authorization": f"Bearer {API_KEY[:-1]}"}
        assert client.post(route, json=kannada_request(1), headers=wrong_key).status_code == 403
    assert [client.get(route).status_code for route in ("/metrics", "/books", "/healthz", "/readyz")] == [
        401,
        401,
        200,
        200,
    ]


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


def test_only_the_pages_of_a_listed_origin_may_read_replies(client):
    del client.headers["Authorization"]
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    for origin, allowed in ((FRIENDLY_SITE, FRIENDLY_SITE), (f"{FRIENDLY_SITE}.org", None)):
        preflight = client.options("/translate", headers=asking | {"Origin": origin})
        refusal = client.post("/translate", json=kannada_request(1), headers={"Origin": origin})
        assert preflight.is_success == bool(allowed) and refusal.status_code == 401
        assert {reply.headers.get("Access-Control-Allow-Origin") for reply in (preflight, refusal)} == {allowed}


@pytest.mark.parametrize("origin", ["*", "friend.example", "https://friend.example/app", "https://*.example"])
def test_an_origin_that_could_never_match_is_refused(origin):
    with pytest.raises(UserError, match="is not an origin"):
        plan_deployments({"index": "index", "cors_origins": [origin]}, "args")
