"""The page and the API docs, in Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving.helpers import API_KEY, kannada_request
from tests.support import toy
from typeset import browser

PHONE_WIDTH = 390


@pytest.fixture(scope="module")
def chromium():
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


def test_the_page_by_keyboard_at_a_phones_width(page, server, order_pdf):
    def fits_the_screen():
        return page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH

    expect.set_options(timeout=60_000)
    page.goto(server.url)
    page.get_by_label("Text to translate").fill(kannada_request(1, 2)["q"])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#translate .error")).to_contain_text("needs an API key")
    page.get_by_label("API key").fill(API_KEY)
    page.get_by_label("Text to translate").press("Control+Enter")
    expect(page.locator("output")).to_have_text(" ".join(toy.WORDS["en"][1:3]))
    assert fits_the_screen()

    page.locator("#translate-tab").press("ArrowRight")
    page.locator("[type=file]").set_input_files(order_pdf)
    expect(page.locator("#outcome")).to_have_text("Penalty imposed: Rs. 2,00,000.")
    expect(page.locator("#summary")).not_to_contain_text("not intentional")
    page.locator("#personas input").first.press("ArrowRight")
    page.locator("#summary li:has-text('not intentional') a").press("Enter")
    expect(page.locator("p.role:focus")).to_contain_text("defendant claim")
    assert fits_the_screen()
    page.get_by_label("The order's text").fill(markup := "He wrote <img src=x onerror=alert(1)> to the Board.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#s1")).to_contain_text(markup)
    assert not page.locator("img").count()

    page.locator("#legal-tab").press("End")
    page.get_by_label("Question").fill("Who cut the net?")
    for script, word in (("Devanagari", "जालम्"), ("IAST", "jālam")):
        page.get_by_text(script, exact=True).click()
        expect(page.locator("#hits li").first.locator("mark", has_text=word).first).to_be_visible()
    assert fits_the_screen()


def test_the_api_docs_work_offline(page, server):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/legal/summarize").click()
    assert "persona" in page.locator(".is-open .body-param__example").first.inner_text()
