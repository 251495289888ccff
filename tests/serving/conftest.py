"""One real server with all three graphs. `test_server_lifecycle.py` stops it, so that file runs last of them."""

import json

import docx
import httpx
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.workflows import build_index
from tests.legal.facts.made_up import DAS, IYER, order_text
from tests.legal.samples import PENALTY_TABLE
from tests.serving.helpers import (
    API_KEY,
    AUTHORIZATION,
    FRIENDLY_SITE,
    MAX_VERSES,
    ORDER,
    PHONE_WIDTH,
    TERM,
    TERM_TRANSLATION,
    FakeService,
    chapters,
)
from tests.support import tiny, toy
from tests.support.servers import TLS, Server
from typeset import HERE, browser, print_pdf


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run the tests that stop the server after every other, whatever order the files were named in."""
    yield
    items.sort(key=lambda test: test.path.name == "test_server_lifecycle.py")


@pytest.fixture(scope="session")
def service():
    fake = FakeService()
    with tiny.serving(fake.answer) as fake.url:
        yield fake


@pytest.fixture(scope="session")
def served_folder(tmp_path_factory, shared_ray):
    """A folder with a tiny English-Telugu translator in `marian`, and the fables and `chapters` in `index`."""
    folder = tmp_path_factory.mktemp("served")
    tiny.other_family(folder / "marian", "marian", tiny.texts(tiny.rows(200)), init_std=0.5)
    train_lexicon(HERE / "sanskrit/pairs.tsv", folder / "lexicon")
    (folder / "tales.jsonl").write_text("\n".join(map(json.dumps, chapters())))
    sources = [HERE / "sanskrit/fables", folder / "tales.jsonl"]
    build_index(sources, folder / "index", IndexSettings(lexicon=str(folder / "lexicon")))
    return folder


@pytest.fixture(scope="session")
def order_pdf(tmp_path_factory):
    file = tmp_path_factory.mktemp("uploads") / "order.pdf"
    body = "".join(f"<p>{paragraph}</p>" for paragraph in ORDER.read_text().split("\n\n"))
    file.write_bytes(print_pdf(body, "body { columns: auto }"))
    return file


@pytest.fixture(scope="session")
def order_docx(tmp_path_factory):
    """A Word order whose two noticees' penalties are in a table."""
    file, word = tmp_path_factory.mktemp("uploads") / "kaveri.docx", docx.Document()
    for block in order_text(PENALTY_TABLE, DAS, IYER).split("\n\n"):
        if "\t" in block:
            table = word.add_table(0, 3)
            for row in block.splitlines():
                for cell, text in zip(table.add_row().cells, row.split("\t"), strict=True):
                    cell.text = text
        else:
            for line in [" ".join(block.split())] if block.strip()[0].isdigit() else block.strip().splitlines():
                word.add_paragraph(line)
    word.save(file)
    return file


@pytest.fixture(scope="session")
def server(served_folder, service, labeller):
    remote = {"model": service.url, "directions": ["kn-en", "en-ta", "en-ur"], "concurrency": 16, "queue": 16}
    translators = [remote | {"batch_wait_ms": 20}, str(served_folder / "marian")]
    limits = {"pages": 3, "upload_mib": 5, "body_mib": 1, "file_characters": 5000, "verses": MAX_VERSES}
    config = {"translators": translators, "limits": limits}
    (served_folder / "serve.yaml").write_text(yaml.safe_dump(config))
    options = ["--labeller", labeller, "--index", served_folder / "index", "--cors-origin", f"{FRIENDLY_SITE}/"]
    (served_folder / "terms.csv").write_text(f"kn,en\n{toy.WORDS['kn'][TERM]},{TERM_TRANSLATION}\n")
    options += ["--glossary", served_folder / "terms.csv", "--index-translator", service.url]
    with Server(served_folder / "serve.yaml", *options, SANDARBHA_API_KEYS=f"other,{API_KEY}") as running:
        yield running


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, headers=AUTHORIZATION, timeout=120, verify=TLS) as http_client:
        yield http_client


@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser())


@pytest.fixture
def page(server, chromium):
    """A tab that must raise no script error, and must fetch nothing from elsewhere."""
    with chromium.new_page(viewport={"width": PHONE_WIDTH, "height": 800}) as page:
        urls, errors = [], []
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors and all(url.startswith((server.url, "data:")) for url in urls)
