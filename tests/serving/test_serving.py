"""One real server with all three graphs, over HTTP and in Chromium."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import yaml

from sandarbha import UserError
from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.serving.deploy.plan import plan_deployments
from sandarbha.serving.http.access import Access
from sandarbha.serving.settings import Settings
from sandarbha.serving.steps.calls import Refusal, each_alone_if_need_be
from sandarbha.text.language_detection import detect_languages
from sandarbha.workflows import build_index
from tests.retrieval.index.test_routes import word_for_word
from tests.support import tiny, toy
from tests.support.servers import LocalCluster, Server, family, free_port, is_ready, kill, load, titled, until
from typeset import HERE, browser, print_pdf

KEY, ORDER = "open-sesame", HERE / "legal" / "order.txt"
AUTH = {"Authorization": f"Bearer {KEY}"}
POISON, SLOW, SECRET = toy.WORDS["kn"][999], toy.WORDS["kn"][998], "zanzibarwise"


def kannada(*meanings, target="en"):
    return {"q": toy.sentence(meanings, "kn"), "source": "kn", "target": target}


@pytest.fixture(scope="module")
def service():
    """A translator that is quick, slow or broken as its text says. Gives its URL and the batches that it got."""
    translate = word_for_word(batches := [])

    def answer(path, headers, body):
        time.sleep(0.3 * any(SLOW in text for text in body["q"]))
        return (400, {}) if any(POISON in text for text in body["q"]) else translate(path, headers, body)

    with tiny.serving(answer) as url:
        yield url, batches


@pytest.fixture(scope="module")
def folder(tmp_path_factory, service, labeller):
    folder = tmp_path_factory.mktemp("served")
    tiny.other_family(folder / "marian", "marian", tiny.texts(tiny.rows(200)), init_std=0.5)
    train_lexicon(HERE / "sanskrit/pairs.tsv", folder / "lexicon")
    build_index(HERE / "sanskrit/fables", folder / "index", IndexSettings(lexicon=str(folder / "lexicon")))
    body = "".join(f"<p>{own}</p>" for own in ORDER.read_text().split("\n\n"))
    (folder / "order.pdf").write_bytes(print_pdf(body, "body { columns: auto }"))
    far = {"model": service[0], "directions": ["kn-en", "en-ta"], "concurrency": 16, "queue": 16, "batch_wait_ms": 20}
    config = {"translators": [far, str(folder / "marian")], "limits": {"pages": 3, "upload_mib": 1, "body_mib": 1}}
    (folder / "serve.yaml").write_text(yaml.safe_dump(config))
    return folder


@pytest.fixture(scope="module")
def server(folder, labeller):
    options = ["--labeller", labeller, "--index", folder / "index"]
    with Server(folder / "serve.yaml", *options, SANDARBHA_API_KEYS=f"other,{KEY}") as started:
        yield started


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, headers=AUTH, timeout=120) as opened:
        yield opened


def test_translation_equals_its_command(client, folder):
    text = f"{tiny.sentence([1, 2], 'en')} {tiny.sentence([3], 'en')}\n\n  {tiny.sentence([4, 5], 'en')}\n"
    reply = client.post("/translate", json={"q": text, "source": "en", "target": "te"}).json()
    done = toy.run("translate", "--model", folder / "marian", "--from", "en", "--to", "te", input=text)
    assert reply["translatedText"] == done.stdout != text and reply["model"].startswith("marian@")
    assert [f"Line {own['line']}: {own['reason']}." for own in reply["flags"]] == done.stderr.splitlines()


@pytest.mark.parametrize("kind", ["text", "pdf"])
def test_labels_and_summaries_equal_their_commands(client, folder, labeller, kind):
    file = ORDER if kind == "text" else folder / "order.pdf"
    sent = {"json": {"text": file.read_text()}} if kind == "text" else {"files": {"file": file.read_bytes()}}
    for name, field in (("label", "sentences"), ("summarize", "summaries")):
        reply = client.post(f"/legal/{name}", **sent).json()
        assert reply[field] == json.loads(toy.run("legal", name, file, "--model", labeller, "--json").stdout)
        assert reply["model"].startswith("labeller@")


def test_search_equals_its_command(client, folder):
    hits = json.loads(toy.run("search", folder / "index", "Who cut the net?", "--iast", "--json").stdout)
    assert client.post("/search", json={"query": "Who cut the net?", "iast": True}).json()["hits"] == hits
    assert client.get("/search", params={"q": "Who cut the net?", "iast": 1, "top": 1}).json()["hits"] == hits[:1]


def test_a_libretranslate_client_works_unchanged(server):
    from libretranslatepy import LibreTranslateAPI

    theirs = LibreTranslateAPI(server.url, KEY)
    assert theirs.translate(kannada(1, 2)["q"], "auto", "en") == " ".join(toy.WORDS["en"][1:3])
    assert theirs.detect("தமிழ் மொழி") == [{"language": "ta", "confidence": 100}]
    assert {"code": "kn", "name": "Kannada", "targets": ["en", "ta", "te"]} in theirs.languages()


def test_lists_pivots_and_html(client):
    texts = [kannada(1)["q"], "", toy.WORDS["en"][2]]
    reply = client.post("/translate", json={"q": texts, "source": "auto", "target": "ta", "alternatives": 3}).json()
    assert [own.strip() for own in reply["translatedText"]] == [toy.WORDS["ta"][1], "", toy.WORDS["ta"][2]]
    assert [own["language"] for own in reply["detectedLanguage"]][::2] == ["kn", "en"]
    as_curl_sends = f"q={texts[0]}&source=kn&target=en".encode()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert toy.WORDS["en"][1] in client.post("/translate", content=as_curl_sends, headers=form).text
    page = '<p title="{0} > {0}">{1} <b>{1}</b></p><script>{0}</script>'
    sent = kannada(1) | {"q": page.format(*toy.WORDS["kn"][:2]), "format": "html"}
    assert client.post("/translate", data=sent).json()["translatedText"] == page.format(
        toy.WORDS["kn"][0], toy.WORDS["en"][1]
    )


@pytest.mark.parametrize(
    ("route", "sent", "status", "cause"),
    [
        ("/translate", dict(content=b'{"q": '), 400, "not valid JSON"),
        ("/translate", dict(content=b'{"q":' * 100_000), 400, "not valid JSON"),
        ("/translate", dict(json=[1]), 400, "JSON object"),
        ("/translate", dict(), 400, "is empty"),
        ("/translate", dict(json={"q": "a", "source": "kn"}), 400, "'target' is not set"),
        ("/translate", dict(json=kannada(1) | {"q": ""}), 400, "q is empty"),
        ("/translate", dict(json=kannada(1, target="xx")), 400, "'xx' is not supported"),
        ("/translate", dict(json=kannada(1, target="hi")), 400, "Hindi (hi) is not available"),
        ("/translate", dict(json=kannada(1) | {"q": ["a"] * 257}), 413, "256 texts"),
        ("/translate", dict(content=b" " * (2 << 20)), 413, "1 MiB"),
        ("/legal/label", dict(content=iter([b" " * (1 << 20)] * 2)), 413, "1 MiB"),
        ("/legal/label", dict(json={"text": " "}), 400, "has no text"),
        ("/legal/label", dict(json={"text": "An order.", "model": "/tmp/x"}), 400, "unknown key 'model'"),
        ("/legal/label", dict(json={"text": "ಇದು ಆದೇಶ."}), 400, "is in Kannada"),
        ("/legal/label", dict(files={"file": ("../a.pdf", b"%PDF-1.4 x")}), 400, "The file: is damaged"),
        ("/legal/label", dict(files={"file": ("a.docx", b"x")}), 415, ".pdf"),
        ("/legal/summarize", dict(json={"text": "An order.", "persona": "judge"}), 400, "Unknown persona"),
        ("/legal/summarize", dict(json={"text": "An order.", "method": "abstractive"}), 400, "no summariser"),
        ("/search", dict(json={"q": " "}), 400, "query is empty"),
        ("/search", dict(json={"q": "net", "top": 0}), 400, "top"),
    ],
)
def test_bad_input_gets_its_cause(client, route, sent, status, cause):
    reply = client.post(route, **sent)
    assert reply.status_code == status and cause in reply.json()["error"]


def test_a_pdf_over_the_page_limit_is_refused(client):
    pdf = print_pdf("<p>One.</p>" * 4, "body { columns: auto } p { break-after: page }")
    assert "the limit is 3" in client.post("/legal/label", files={"file": pdf}).json()["error"]


def test_keys(server):
    for route in ("/translate", "/detect", "/legal/label", "/legal/summarize", "/search"):
        sent = dict(url=server.url + route, json=kannada(1))
        assert httpx.post(**sent).status_code == 401
        assert httpx.post(**sent, headers={"Authorization": f"Bearer {KEY[:-1]}"}).status_code == 403
    assert [httpx.get(f"{server.url}/{own}").status_code for own in ("metrics", "healthz", "readyz")] == [401, 200, 200]


def test_only_loopback_is_served_without_a_key(monkeypatch, labeller):
    monkeypatch.delenv("SANDARBHA_API_KEYS", raising=False)
    done = toy.run("serve", "--labeller", labeller, "--host", "0.0.0.0")
    assert done.returncode == 2 and "SANDARBHA_API_KEYS" in done.stderr
    Access.on("0.0.0.0", "none").check_host("example.org")
    (local := Access.on("::1", "auto")).check_host("localhost")
    with pytest.raises(Refusal, match="only as localhost"):
        local.check_host("example.org")
    with pytest.raises(UserError, match="is not set"):
        Access.on("127.0.0.1", "required")


def test_a_bad_or_cancelled_request_spoils_no_other_in_its_batch(client, service):
    def send(number):
        try:
            return client.post("/translate", json=kannada(998, number), timeout=0.2 if number == 1 else 60).status_code
        except httpx.TimeoutException:
            return "cancelled"

    service[1].clear()
    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(send, [*range(15), 999])) == [200, "cancelled", *[200] * 13, 400]
        assert list(clients.map(send, range(2, 18))) == [200] * 16
    assert max(map(len, service[1])) > 4


def test_an_unforeseen_error_is_logged_without_the_users_text(caplog):
    good, bad = each_alone_if_need_be(lambda texts: list(map(int, texts)), ["1", SECRET])
    assert good == 1 and bad.status == 500 and "ValueError" in caplog.text and SECRET not in caplog.text + bad.message


def test_a_huge_request_does_not_hold_up_a_small_one(client, service):
    service[1].clear()
    with ThreadPoolExecutor(1) as other:
        lines = "\n".join(kannada(998, number)["q"] for number in range(200))
        huge = other.submit(client.post, "/translate", json=kannada(1) | {"q": lines})
        until(lambda: service[1])
        assert client.post("/translate", json=kannada(500)).is_success and not huge.done()
        assert len(huge.result().json()["translatedText"].splitlines()) == 200


def test_overload_gets_a_503_with_retry_after(client):
    with ThreadPoolExecutor(90) as clients:
        replies = list(clients.map(lambda number: client.post("/translate", json=kannada(998, number)), range(180)))
    assert {(own.status_code, own.headers.get("Retry-After")) for own in replies} == {(200, None), (503, "1")}
    assert 'route="/translate",status="503"' in client.get("/metrics").text


@pytest.fixture
def page(server):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser()).new_page(viewport={"width": 390, "height": 800})
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors and all(own.startswith((server.url, "data:")) for own in requests)


def test_the_page_by_keyboard_at_a_phones_width(page, server, folder):
    from playwright.sync_api import expect

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 390

    expect.set_options(timeout=60_000)
    page.goto(server.url)
    page.get_by_label("Text to translate").fill(kannada(1, 2)["q"])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#translate .error")).to_contain_text("needs an API key")
    page.get_by_label("API key").fill(KEY)
    page.get_by_label("Text to translate").press("Control+Enter")
    expect(page.locator("output")).to_have_text(" ".join(toy.WORDS["en"][1:3]))
    assert fits()

    page.locator("#translate-tab").press("ArrowRight")
    page.locator("[type=file]").set_input_files(folder / "order.pdf")
    expect(page.locator("#outcome")).to_have_text("Penalty imposed: Rs. 2,00,000.")
    expect(page.locator("#summary")).not_to_contain_text("not intentional")
    page.locator("#personas input").first.press("ArrowRight")
    page.locator("#summary li:has-text('not intentional') a").press("Enter")
    expect(page.locator("p.role:focus")).to_contain_text("defendant claim")
    assert fits()
    page.get_by_label("The order's text").fill(markup := "He wrote <img src=x onerror=alert(1)> to the Board.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#s1")).to_contain_text(markup)
    assert not page.locator("img").count()

    page.locator("#legal-tab").press("End")
    page.get_by_label("Question").fill("Who cut the net?")
    for script, word in (("Devanagari", "जालम्"), ("IAST", "jālam")):
        page.get_by_text(script, exact=True).click()
        expect(page.locator("#hits li").first.locator("mark", has_text=word).first).to_be_visible()
    assert fits()


def test_the_api_docs_work_offline(page, server):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/legal/summarize").click()
    assert "persona" in page.locator(".is-open .body-param__example").first.inner_text()


@pytest.mark.slow
def test_a_new_model_rolls_out_with_no_failed_request(server, folder):
    def request(client):
        reply = client.post(f"{server.url}/translate", json={"q": "Yes", "source": "en", "target": "te"}, headers=AUTH)
        return reply.json()["model"].partition("@")[0] if reply.is_success else reply.text

    tiny.other_family(folder / "newer", "marian", tiny.texts(tiny.rows(200)), init_std=0.4)
    (config := folder / "serve.yaml").write_text(config.read_text().replace("/marian", "/lacking"))
    with load(4, request) as results:
        server.process.send_signal(signal.SIGUSR1)
        until(lambda: "old models are still serving" in server.said)
        config.write_text(config.read_text().replace("/lacking", "/newer"))
        server.process.send_signal(signal.SIGUSR1)
        until(lambda: "new models are serving" in server.said, 400)
        until(lambda: len(list(titled(server.process, "ServeReplica"))) == 6)
    assert set(results) == {"marian", "newer"} and results[-1] == "newer"


@pytest.mark.slow
@pytest.mark.parametrize("deployment", ["translator-1", "gateway"])
def test_killing_a_replica_fails_no_request_that_is_retried_once(server, deployment):
    def request(client):
        sent = dict(url=f"{server.url}/translate", json=kannada(998), headers=AUTH)
        if (first := client.post(**sent)).is_success:
            return "first"
        time.sleep(int(first.headers.get("Retry-After", 1)))
        return "second" if client.post(**sent).is_success else "failed"

    with load(4, request) as results:
        until(lambda: len(results) > 8)
        (replica,) = titled(server.process, f"ServeReplica:sandarbha:{deployment}")
        kill([replica])
        before = len(results)
        until(lambda: len(results) > before + 20)  # more than were under way, so a new replica gave them
    assert set(results) <= {"first", "second"}  # a request that was not yet in the replica just waits


def test_no_text_is_logged_and_ctrl_c_stops_everything(server, client):
    """It stops the shared server, so it is the last to use it."""
    client.get("/search", params={"q": SECRET})
    client.post("/translate", json=kannada(999) | {"q": f"{POISON} {SECRET}"})
    client.post("/legal/summarize", json={"text": SECRET, "persona": SECRET})
    addresses = {own.laddr.ip for process in family(server.process) for own in process.net_connections()}
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    raylet = next(titled(server.process, "raylet/raylet")).cmdline()
    logs = Path(next(own for own in raylet if own.startswith("--log_dir=")).partition("=")[2])
    assert not server.stop() and server.said.endswith("Stopped.\n")
    written = b"".join(file.read_bytes() for file in logs.rglob("*") if file.is_file())
    assert b"/search" in written and SECRET.encode() not in written + server.said.encode()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The river is full.", "en"),
        ("Guten Morgen, wie geht es dir?", "de"),
        ("ಇದು Google ನ ಹೊಸ phone", "kn"),
        ("बच्चे सुबह स्कूल जाते हैं।", "hi"),
        ("मुले सकाळी शाळेत जातात.", "mr"),
        ("बालकाः प्रातः विद्यालयं गच्छन्ति।", "sa"),
    ],
)
def test_detection(text, code):
    assert detect_languages(text)[0][0] == code and not detect_languages("12 ?")


def test_only_the_configured_graphs_are_planned_and_mistakes_come_first(folder):
    assert list(plan_deployments({"index": str(folder / "index")}, "args").deployments) == ["index"]
    for args, cause in (
        ({}, "nothing to serve"),
        ({"labeller": str(folder / "marian")}, "not a labeller"),
        ({"translators": [{"model": str(folder / "marian"), "directions": "ta-en"}]}, "not ta-en"),
    ):
        with pytest.raises(UserError, match=cause):
            plan_deployments(args, "args")


@pytest.mark.parametrize("file", sorted((HERE.parent / "serve").glob("*.yaml")), ids=lambda file: file.stem)
def test_each_serve_config_passes_serves_schema(file):
    from ray.serve.schema import ServeDeploySchema

    (application,) = ServeDeploySchema.model_validate(yaml.safe_load(file.read_text())).applications
    assert Settings(**application.args).api_key == "auto"


@pytest.mark.slow
def test_serve_deploy_runs_the_model_deployments_as_the_commands_do(folder, labeller, model, tmp_path):
    from sentence_transformers import CrossEncoder

    from tests.retrieval.index.test_routes import built

    config = yaml.safe_load((HERE.parent / "serve/local.yaml").read_text())
    config["http_options"]["port"] = port = free_port()
    index = built(tmp_path, models=[model])
    CrossEncoder(f"{model}/bert", num_labels=1).save(reranker := str(tmp_path / "cross"))
    rewriter = tiny.other_family(tmp_path / "t5", "t5", ORDER.read_text().splitlines())
    args = {"labeller": labeller, "summariser": rewriter, "index": str(index), "reranker": reranker}
    config["applications"][0]["args"] = args
    (tmp_path / "serve.yaml").write_text(yaml.safe_dump(config))
    with LocalCluster(head_cpus=2) as cluster, httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client:
        assert cluster.run("serve", "deploy", tmp_path / "serve.yaml").returncode == 0
        until(lambda: is_ready(f"http://127.0.0.1:{port}"), 400)
        found = client.post("/search", json={"q": (query := toy.sentence([1, 2, 3], "en"))}).json()
        summaries = client.post("/legal/summarize", json={"text": ORDER.read_text(), "method": "abstractive"}).json()
        assert client.get("/info", headers={"Host": "example.org"}).status_code == 403
    hits = json.loads(toy.run("search", index, query, "--model", reranker, "--json").stdout)
    assert [(own["id"], own["verses"]) for own in found["hits"]] == [(own["id"], own["verses"]) for own in hits]
    done = toy.run("legal", "summarize", ORDER, "--model", labeller, "--summary-model", rewriter, "--json")
    assert summaries["summaries"] == json.loads(done.stdout)
    assert "cross@" in found["model"] and "t5@" in summaries["model"]
