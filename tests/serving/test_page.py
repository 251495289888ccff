"""The page and the API docs, in Chromium."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.serving.helpers import API_KEY, BROKEN, PHONE_WIDTH, URDU, kannada_request
from tests.support import toy


def test_the_page_by_keyboard_at_a_phones_width(page, server, order_pdf):
    def fits_the_screen():
        return page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH

    page.goto(server.url)
    page.get_by_label("Text to translate").fill(kannada_request(1, 2)["q"])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#translate .error")).to_contain_text("needs an API key")
    page.get_by_label("API key").fill(API_KEY)
    page.get_by_label("Text to translate").press("Control+Enter")
    expect(page.locator("#translation")).to_have_text(" ".join(toy.WORDS["en"][1:3]))
    assert fits_the_screen()

    page.locator("#translate-tab").press("ArrowRight")
    page.locator("#legal [type=file]").set_input_files(order_pdf)
    expect(page.locator("#outcome")).to_have_text(re.compile(r"^Penalty imposed: Rs. 2,00,000 on .*Varma"))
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
    for script, word in (("Devanagari", "जालम्"), ("Latin letters", "jālam")):
        page.get_by_text(script, exact=True).click()
        expect(page.locator("#hits li").first.locator("mark", has_text=word).first).to_be_visible()
    assert fits_the_screen()


@pytest.fixture
def translate(page, server):
    """A function that translates a text on the page, and returns the status line once it has the outcome."""
    page.goto(server.url)
    page.get_by_label("API key").fill(API_KEY)

    def submit(text):
        page.get_by_label("Text to translate").fill(text)
        page.get_by_role("button", name="Translate", exact=True).click()
        expect(status := page.locator("#translate").get_by_role("status")).not_to_contain_text("Translating")
        return status.inner_text()

    return submit


def saved(page, button="Download"):
    """Press a button, and return the file's name and text."""
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.suggested_filename, download.value.path().read_text()


def test_a_result_is_copied_and_outlasts_failures_and_a_reload(page, translate):
    english, result = " ".join(toy.WORDS["en"][1:3]), page.get_by_role("region", name="Translation")
    assert translate(kannada_request(1, 2)["q"]) == "Translated from Kannada."
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == english
    assert saved(page) == ("translation_en.txt", english)

    assert translate(" ") == "Type some text, or choose a file."
    assert "seems to be in French" in translate("Beaucoup de plantes meurent pendant les nuits les plus froides.")
    translate(kannada_request(BROKEN)["q"])
    expect(page.locator("#translate .error")).to_be_visible()
    page.get_by_label("API key").fill("wrong")
    typed = "ಇನ್ನೊಂದು ಸಾಲು"
    assert "did not accept the API key" in translate(typed)
    expect(result).to_have_text(english)

    page.locator("[name=source]").select_option("Kannada")
    page.locator("[name=target]").select_option("Tamil")
    page.reload()
    expect(page.get_by_label("Text to translate")).to_have_value(typed)
    expect(result).to_have_text(english)
    assert [page.locator(f"[name={name}]").input_value() for name in ("source", "target")] == ["kn", "ta"]


def test_a_warning_is_under_its_paragraph(page, translate):
    french = "Beaucoup de plantes meurent pendant les nuits les plus froides."
    lines = [kannada_request(*range(start, start + 6))["q"] for start in (1, 7)]
    assert "One paragraph needs checking" in translate(f"{lines[0]}\n\n{french}\n{lines[1]}")
    expect(page.locator("#translation > :nth-child(3)").get_by_role("note").first).to_contain_text("be in French")
    expect(page.locator("#translation > :nth-child(4)")).to_have_text(" ".join(toy.WORDS["en"][7:13]))


def test_urdu_runs_from_the_right_and_an_unclear_language_is_asked_for(page, translate):
    page.locator("[name=target]").select_option("Urdu")
    assert translate("Je") == "It is hard to tell which language this is. Choose it under “From”."
    translate("The PDF file is ready.")
    expect(page.get_by_text(URDU)).to_have_css("direction", "rtl")


def test_a_file_is_uploaded_and_its_translation_downloaded(page, translate):
    def upload(name, text):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a file").press("Enter")
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})

    upload("old.doc", "x")
    expect(page.locator("#translate .error")).to_contain_text("Save it as .docx")
    upload("ವರದಿ.txt", kannada_request(1, 2)["q"])
    expect(page.locator("#translation")).to_have_text("ವರದಿ_en.txt is ready to download.")
    assert saved(page) == ("ವರದಿ_en.txt", " ".join(toy.WORDS["en"][1:3]))
    page.get_by_role("button", name="Back to text").click()
    expect(page.get_by_label("Text to translate")).to_be_focused()


def open_order(page, server, file):
    page.goto(f"{server.url}/?tab=legal")
    page.get_by_label("API key").fill(API_KEY)
    expect(page.locator("#legal")).to_be_visible()
    page.locator("#legal [type=file]").set_input_files(file)
    expect(page.locator("#outcome")).to_contain_text("Rs. 7,00,000 in all")


def test_a_word_orders_facts_lead_to_their_sentences_through_a_filter(page, server, order_docx):
    open_order(page, server, order_docx)
    expect(page.locator("#facts dt")).to_contain_text(["Who", "Found", "Result"])
    assert page.locator("#facts").bounding_box()["y"] < page.locator("#summary").bounding_box()["y"]
    shown, count = page.locator("p.role:visible"), page.locator("p.role").count()
    page.get_by_role("checkbox", name="defendant claim").check()
    assert 0 < shown.count() < count and all("defendant claim" in text for text in shown.all_inner_texts())
    page.get_by_role("button", name="Show all").click()
    expect(shown).to_have_count(count)

    page.get_by_role("checkbox", name="defendant claim").check()
    page.locator("#penalties dd:has-text('Rs. 2,00,000') a").click()
    expect(page.locator("p.role:focus")).to_contain_text("Meena Iyer | 15HB | Rs. 2,00,000")
    expect(page.locator("p.role:focus")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH


def test_a_summary_is_copied_saved_and_printed_whole(page, server, order_docx):
    page.set_viewport_size({"width": 1100, "height": 200})  # so short that the summary scrolls
    open_order(page, server, order_docx)
    page.get_by_text("defence lawyer").click()
    lines = page.locator("#summary li > span").all_inner_texts()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy the summary").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("kaveri.docx\n\nWho: Anil Kumar Das and Meena Iyer. (sentence ")
    assert lines and all(f"- {line} (sentence " in copied for line in lines)
    assert saved(page, "Save the summary") == ("kaveri_defence-lawyer.txt", copied)

    def is_cut():
        return page.locator("#order aside").evaluate("aside => aside.scrollHeight > aside.clientHeight")

    assert is_cut()
    page.emulate_media(media="print")
    assert not is_cut() and not page.locator("#legal form").is_visible()
    first_page = "".join(pypdfium2.PdfDocument(page.pdf())[0].get_textpage().get_text_range().split())
    assert all("".join(line.split()) in first_page for line in ["Rs. 7,00,000 in all", *lines])


def test_a_server_with_no_labeller_shows_the_facts_and_their_sentences(page, server, order_docx):
    page.route("**/info", lambda route: route.fulfill(json=route.fetch().json() | {"labeller": False}))
    open_order(page, server, order_docx)
    expect(page.locator("#order aside")).to_be_hidden()
    page.locator("#facts dd:has(#outcome) a").first.click()
    expect(page.locator("p.role:focus")).to_contain_text("I hereby impose")


def test_only_the_servers_tools_have_tabs_and_the_page_can_be_dark(page, server):
    def without_translation(route):
        route.fulfill(json=route.fetch().json() | {"graphs": ["legal", "search"]})

    page.route("**/info", without_translation)
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.url}/?tab=translate")
    expect(page.get_by_role("tab")).to_have_text(["Legal orders", "Search"])
    expect(page.get_by_role("tabpanel", name="Legal orders")).to_be_visible()
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 64


def test_every_example_in_the_api_docs_works_as_shown(page, server, client):
    page.goto(f"{server.url}/docs")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(API_KEY)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    paths = client.get("/openapi.json").json()["paths"]
    for path, method in [(route, verb) for route in paths for verb in paths[route]]:
        operation = paths[path][method]
        if "requestBody" not in operation and "parameters" not in operation:
            assert client.request(method, path).is_success
            continue
        block = page.locator(f".opblock-{method}:has([data-path='{path}'])")
        block.locator(".opblock-summary-control").click()
        for media_type in operation.get("requestBody", {}).get("content", [None]):
            if media_type:
                block.locator(".body-param-content-type select").select_option(media_type)
            if media_type == "multipart/form-data":
                text = kannada_request(1)["q"] if path == "/translate_file" else "A penalty is imposed."
                file = {"name": "a.txt", "mimeType": "text/plain", "buffer": text.encode()}
                block.locator("[type=file]").set_input_files(file)
            with page.expect_response(re.compile(f"{path}($|\\?)")) as reply:
                block.get_by_role("button", name="Execute").click()
            assert reply.value.ok and 'warnings":["' not in reply.value.text(), (path, media_type, reply.value.text())
        block.locator(".opblock-summary-control").click()
