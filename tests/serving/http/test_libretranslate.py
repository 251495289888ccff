"""The parts of LibreTranslate's API beyond a plain translation, over HTTP."""

import io
import os
import zipfile

import docx
import httpx
import pytest

from tests.serving.helpers import API_KEY, TERM, TERM_TRANSLATION, URDU, kannada_request
from tests.support import toy
from tests.support.servers import TLS
from typeset import print_pdf

FRENCH = "Beaucoup de plantes meurent pendant les nuits les plus froides."
KANNADA = kannada_request(1, 2)["q"]


def test_health_and_frontend_settings_need_no_key(client):
    del client.headers["Authorization"]
    assert client.get("/health").json() == {"status": "ok"}
    settings = client.get("/frontend/settings").json()
    assert {".docx", ".pdf", ".txt"} < set(settings.pop("supportedFilesFormat"))
    assert settings == {
        "charLimit": 100_000,
        "frontendTimeout": 500,
        "apiKeys": True,
        "keyRequired": True,
        "suggestions": False,
        "filesTranslation": True,
        "language": {"source": {"code": "kn", "name": "Kannada"}, "target": {"code": "en", "name": "English"}},
    }


def test_alternatives_have_the_shape_of_q(client):
    def translate(q, **fields):
        return client.post("/translate", json={"q": q, "source": "en", "target": "ur"} | fields).json()

    reply = translate(text := "The file is ready.", alternatives=2)
    assert len({URDU, *reply["alternatives"]}) == 3 and reply["translatedText"] == URDU
    assert translate([text, ""], alternatives=1)["alternatives"] == [reply["alternatives"][:1], []]
    assert translate(kannada_request(1, 2, 3)["q"], source="kn", alternatives=2)["alternatives"]  # through English
    assert "alternatives" not in translate(text)
    html = translate(text, alternatives=2, format="html")
    assert html["alternatives"] == [] and html["warnings"] == ["`alternatives` has no effect on HTML."]


def test_a_language_that_is_not_served_is_detected_and_refused(client):
    assert client.post("/detect", json={"q": FRENCH}).json()[0]["language"] == "fr"
    reply = client.post("/translate", json={"q": FRENCH, "source": "auto", "target": "ta"})
    assert (reply.status_code, reply.json()["code"]) == (400, "unsupported_language")
    insisted = client.post("/translate", json={"q": FRENCH, "source": "en", "target": "ta"}).json()
    assert insisted["warnings"] == ["The original seems to be in French, not English."]


def test_a_file_is_translated_and_fetched_with_no_key(server):
    page = "<p>{} <b>{}</b></p>"
    upload = {"file": ("C:\\reports\\ವರದಿ (2).html", page.format(*toy.WORDS["kn"][1:3]))}
    fields = {"source": "auto", "target": "en", "api_key": API_KEY}
    with httpx.Client(base_url=server.url, timeout=120, verify=TLS) as stranger:
        reply, again = (stranger.post("/translate_file", data=fields, files=upload).json() for _ in range(2))
        url = reply["translatedFileUrl"]
        assert url.startswith(f"{server.url}/download_file/") and url != again["translatedFileUrl"]
        assert (reply["name"], reply["detectedLanguage"]["language"]) == ("ವರದಿ (2)_en.html", "kn")
        download = stranger.get(url)
        assert page.format(*toy.WORDS["en"][1:3]) in download.text
        assert download.headers["Content-Disposition"].startswith("attachment;")
        assert ' (2)_en.html";' in download.headers["Content-Disposition"]
        assert stranger.get(url.replace("_file/", "_file/0")).status_code == 404


def test_a_file_over_grpcs_own_limit_of_4_mib_goes_there_and_back(client):
    word, file, picture = docx.Document(), io.BytesIO(), os.urandom(4500 << 10)
    word.add_paragraph(KANNADA)
    word.save(file)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/media/picture.jpeg", picture)
    upload = {"file": ("a.docx", file.getvalue())}
    reply = client.post("/translate_file", data={"source": "kn", "target": "en"}, files=upload).json()
    with zipfile.ZipFile(io.BytesIO(client.get(reply["translatedFileUrl"]).content)) as archive:
        assert archive.read("word/media/picture.jpeg") == picture


@pytest.mark.parametrize(
    ("name", "text", "source", "status", "cause"),
    [
        ("a.odt", "x", "kn", 415, "Save it as .docx"),
        ("a.txt", "", "kn", 400, "a.txt: is empty"),
        ("a.txt", "1 2 3", "kn", 400, "has no text"),
        ("a.txt", KANNADA, "hi", 400, "not available"),
        ("a.txt", FRENCH, "auto", 400, "The file seems to be in French"),
        ("a.txt", KANNADA, "ta", 400, "already in Tamil"),
        ("a.pdf", "%PDF-1.4 x", "auto", 400, "once its language is given"),
        ("a.pdf", "%PDF-1.4 x", "en", 400, "a.pdf: is damaged"),
        pytest.param("a.txt", "word " * 1001, "en", 413, "5,000 characters", id="long"),
        pytest.param("a.txt", " " * (5 << 20), "en", 413, "5 MiB", id="large"),
    ],
)
def test_a_bad_file_gets_its_cause(client, name, text, source, status, cause):
    reply = client.post("/translate_file", data={"source": source, "target": "ta"}, files={"file": (name, text)})
    assert reply.status_code == status and cause in reply.json()["error"]


def test_a_pdf_over_the_page_limit_is_refused(client):
    pdf = print_pdf("<p>One.</p>" * 4, "body { columns: auto } p { break-after: page }")
    reply = client.post("/translate_file", data={"source": "en", "target": "ta"}, files={"file": ("a.pdf", pdf)})
    assert "the limit is 3" in reply.json()["error"]


def test_a_term_of_the_glossary_is_fixed_in_its_own_direction_only(client):
    assert TERM_TRANSLATION in client.post("/translate", json=kannada_request(TERM)).json()["translatedText"]
    other_direction = {"q": toy.sentence([TERM], "en"), "source": "en", "target": "ta"}
    assert client.post("/translate", json=other_direction).json()["translatedText"].strip() == toy.WORDS["ta"][TERM]
