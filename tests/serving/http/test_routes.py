"""The routes' replies, over HTTP."""

import json

import pytest

from tests.serving.helpers import API_KEY, ORDER, kannada_request, run_command, without_facts
from tests.support import tiny, toy
from typeset import print_pdf


def test_translation_equals_its_command(client, served_folder):
    text = f"{tiny.sentence([1, 2], 'en')} {tiny.sentence([3], 'en')}\n\n  {tiny.sentence([4, 5], 'en')}\n"
    reply = client.post("/translate", json={"q": text, "source": "en", "target": "te"}).json()
    command = toy.run("translate", "--model", served_folder / "marian", "--from", "en", "--to", "te", input=text)
    assert reply["translatedText"] == command.stdout != text and reply["model"].startswith("marian@")
    flagged = [line for line in command.stderr.splitlines() if line.startswith("Line ")]
    assert [f"Line {flag['line']}: {flag['reason']}." for flag in reply["flags"]] == flagged


@pytest.mark.parametrize("kind", ["text", "pdf"])
def test_labels_and_summaries_equal_their_commands(client, order_pdf, labeller, kind):
    file = ORDER if kind == "text" else order_pdf
    body = {"json": {"text": file.read_text()}} if kind == "text" else {"files": {"file": file.read_bytes()}}
    labelled = client.post("/legal/label", **body).json()
    summarised = client.post("/legal/summarize?method=roles", **body).json()
    sentences, summaries = (
        json.loads(run_command("legal", name, file, "--model", labeller, "--json").stdout)
        for name in ("label", "summarize")
    )
    assert labelled["sentences"] == sentences and summarised["summaries"] == without_facts(summaries)
    assert summarised["facts"] | {"file": file.name} == summaries[0]["facts"]
    assert labelled["model"] == summarised["model"] and labelled["model"].startswith("labeller@")


def test_facts_equal_their_command(client, order_docx):
    reply = client.post("/legal/facts", files={"file": (order_docx.name, order_docx.read_bytes())}).json()
    assert reply["facts"] == json.loads(run_command("legal", "facts", order_docx, "--json").stdout)
    assert [party["amount"] for party in reply["facts"]["parties"]] == [500_000, 200_000]
    assert client.post("/legal/facts", json={"text": ORDER.read_text()}).json()["facts"]["total"] == 200_000
    # The labeller, which reads only English, would refuse this.
    assert client.post("/legal/facts", json={"text": "ಇದು ಆದೇಶ."}).json()["facts"]["outcome"] == "unknown"


def test_a_libretranslate_client_works_unchanged(server):
    from libretranslatepy import LibreTranslateAPI

    libretranslate = LibreTranslateAPI(server.url, API_KEY)
    assert libretranslate.translate(kannada_request(1, 2)["q"], "auto", "en") == " ".join(toy.WORDS["en"][1:3])
    assert libretranslate.detect("தமிழ் மொழி") == [{"language": "ta", "confidence": 100}]
    assert {"code": "kn", "name": "Kannada", "targets": ["en", "ta", "te", "ur"]} in libretranslate.languages()


def test_a_list_in_several_languages_is_translated_through_english(client):
    texts = [kannada_request(1)["q"], "", toy.sentence([2], "en")]
    reply = client.post("/translate", json={"q": texts, "source": "auto", "target": "ta"}).json()
    assert [text.strip() for text in reply["translatedText"]] == [toy.WORDS["ta"][1], "", toy.WORDS["ta"][2]]
    assert [detection["language"] for detection in reply["detectedLanguage"]][::2] == ["kn", "en"]


def test_a_form_may_hold_unescaped_utf8_as_curl_sends_it(client):
    form = f"q={kannada_request(1)['q']}&source=kn&target=en".encode()
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert toy.WORDS["en"][1] in client.post("/translate", content=form, headers=headers).text


def test_html_keeps_its_tags(client):
    page = '<p data-note="{0} > {0}">{1} <b>{2}</b></p><script>{0}</script>'
    fields = {"q": page.format(*toy.WORDS["kn"][:3]), "format": "html", "source": "auto", "target": "en"}
    translation = client.post("/translate", data=fields).json()["translatedText"]
    assert translation == page.format(toy.WORDS["kn"][0], *toy.WORDS["en"][1:3])


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/translate", dict(content=b'{"q": '), 400, "not valid JSON"),
        ("/translate", dict(content=b'{"q":' * 100_000), 400, "not valid JSON"),
        ("/translate", dict(json=[1]), 400, "JSON object"),
        ("/translate", dict(), 400, "is empty"),
        ("/translate", dict(json={"q": "a", "source": "kn"}), 400, "'target' is not set"),
        ("/translate", dict(json=kannada_request(1) | {"q": ""}), 400, "q is empty"),
        ("/translate", dict(json=kannada_request(1, target="xx")), 400, "'xx' is not supported"),
        ("/translate", dict(json=kannada_request(1, target="hi")), 400, "Hindi (hi) is not available"),
        ("/translate", dict(json=kannada_request(1) | {"q": ["a"] * 257}), 413, "256 texts"),
        ("/translate", dict(json=kannada_request(1) | {"alternatives": 11}), 400, "alternatives"),
        ("/translate", dict(json={"q": "a", "source": "auto", "target": "hi"}), 400, "Hindi (hi) is not available"),
        ("/translate", dict(content=b" " * (2 << 20)), 413, "1 MiB"),
        ("/legal/label", dict(content=iter([b" " * (1 << 20)] * 2)), 413, "1 MiB"),
        ("/legal/label", dict(json={"text": " "}), 400, "has no text"),
        ("/legal/label", dict(json={"text": "An order.", "model": "/tmp/x"}), 400, "unknown key 'model'"),
        ("/legal/label", dict(json={"text": "ಇದು ಆದೇಶ."}), 400, "is in Kannada"),
        ("/legal/label", dict(files={"file": ("../a.pdf", b"%PDF-1.4 x")}), 400, "The file: is damaged"),
        ("/legal/label", dict(files={"file": ("a.epub", b"x")}), 415, ".pdf"),
        ("/legal/facts", dict(json={"text": " "}), 400, "has no text"),
        ("/legal/facts", dict(files={"file": ("a.docx", b"x")}), 400, "The file: "),
        ("/legal/summarize", dict(json={"text": "An order.", "persona": "judge"}), 400, "Unknown persona"),
        ("/legal/summarize", dict(json={"text": "An order.", "method": "abstractive"}), 400, "no summariser"),
        ("/search", dict(json={"q": " "}), 400, "query is empty"),
        ("/search", dict(json={"q": "net", "top": 0}), 400, "top"),
        ("/search", dict(json={"q": "net", "offset": -1}), 400, "offset"),
        ("/search", dict(json={"q": "net", "book": "9"}), 400, "no book '9'"),
        ("/search", dict(json={"q": "a" * 5001}), 400, "5,000 characters"),
        ("/search", dict(json={"q": "2.3.99"}), 400, "no verse 99"),
        ("/search", dict(json={"q": "2.3.1-21"}), 413, "20 verses"),
        ("/read", dict(json={"q": "net"}), 400, "'reference' is not set"),
        ("/read", dict(json={"reference": "9.9"}), 400, "not in the index"),
        ("/read", dict(json={"reference": "2.3.4", "context": -1}), 400, "context"),
    ],
)
def test_bad_input_gets_its_cause(client, route, body, status, cause):
    reply = client.post(route, **body)
    assert reply.status_code == status and cause in reply.json()["error"]


def test_a_pdf_over_the_page_limit_is_refused(client):
    pdf = print_pdf("<p>One.</p>" * 4, "body { columns: auto } p { break-after: page }")
    assert "the limit is 3" in client.post("/legal/label", files={"file": pdf}).json()["error"]


def test_fields_that_have_no_effect_are_named(client):
    replies = (
        client.post("/translate", json=kannada_request(1, 2) | {"formt": "html", "alternatives": 0}),
        client.post("/legal/label", json={"text": ORDER.read_text(), "language": "kn"}),
        client.post("/search", json={"q": "Who cut the net?", "iast": True, "devanagari": True}),
    )
    for reply, field in zip(replies, ("formt", "language", "devanagari"), strict=True):
        (warning,) = reply.json()["warnings"]
        assert warning.startswith(f"`{field}`")
