"""The page's search panel, in Chromium at a phone's width."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.serving.helpers import API_KEY, MARKUP, MAX_VERSES, PHONE_WIDTH
from tests.support.servers import until


@pytest.fixture
def visit(page, server):
    """A function that follows a link to the panel, or reloads it. The server wants a key, which no link holds."""

    def open_link(**parameters):
        page.goto(f"{server.url}/?{urlencode(parameters)}") if parameters else page.reload()
        expect(page.locator("#search .error")).to_contain_text("needs an API key")
        page.keyboard.insert_text(API_KEY)
        page.keyboard.press("Enter")
        expect(page.locator("#search .status")).not_to_contain_text(re.compile("API key|…"))

    return open_link


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def in_url(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def expect_verses(page, chapter, first, last):
    expect(page.locator("#passage .verse-head a")).to_have_text([f"{chapter}.{n}" for n in range(first, last + 1)])
    expect(page.locator("#passage")).to_be_visible()


def test_a_hit_can_be_understood_without_sanskrit(page, visit):
    visit(q="The sage Bhasuraka in the forest", book="2")
    hit = page.locator("#hits > li").first
    sage = hit.locator(".word", has=page.locator("mark", has_text="मुनिः"))
    expect(sage.locator(".answer")).to_have_text(re.compile(r"answers .*sage"))
    expect(sage.locator("i")).to_have_text("muniḥ")
    expect(sage.locator(".meaning")).to_have_text("sage")
    expect(hit.locator(".english").first).to_have_text("Machine translation A verse of 3 words.")
    expect(hit.locator(".lacking")).to_have_text("Not found here: Bhasuraka")
    expect(page.locator("#results .caveat")).to_contain_text("machine-made")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH

    page.get_by_label("English glosses").uncheck()
    expect(page.locator(".parts")).to_have_count(0)
    expect(sage.locator(".answer")).to_be_visible()


def test_weak_hits_and_the_words_searched_are_told_plainly(page, visit):
    def reword(route):
        reply, nothing = route.fetch().json(), {"found": True, "spellings": [], "related": [], "suggestions": []}
        words = [
            {"spellings": ["muni", "munī"]},
            {"related": ["hermit"]},
            {"found": False, "suggestions": ["Raktamukha"]},
        ]
        words = [
            nothing | {"word": word} | fields for word, fields in zip(("Mooni", "monk", "Rakt"), words, strict=True)
        ]
        hits = [hit | {"weak": number != 1} for number, hit in enumerate(reply["hits"][:3])]
        route.fulfill(json=reply | {"hits": hits, "words": words})

    visit(q="Who cut the net?")
    expect(page.locator("#no-answer")).to_be_hidden()
    page.route("**/search", reword, times=1)
    ask(page, "Rakta, the sage Rakt")
    expect(page.locator("#no-answer")).to_be_visible()
    assert ["Weak match" in heading for heading in page.locator("#hits h2").all_inner_texts()] == [True, False, True]
    lines = [
        "Mooni was searched as muni, munī.",
        "monk was searched as hermit.",
        re.compile("Rakt was not found"),
    ]
    expect(page.locator("#searched-words li")).to_have_text(lines)
    page.get_by_role("link", name="Raktamukha").click()
    expect(page.get_by_label("Question")).to_have_value("Rakta, the sage Raktamukha")
    expect(page.locator("#hits h2").first).to_contain_text("monkey-and-crocodile")

    ask(page, "xqzzvk")
    expect(page.locator("#searched-words")).to_contain_text("xqzzvk was not found.")
    expect(page.locator("#hits > li")).to_have_count(0)


def test_reading_on_from_a_reference_by_keyboard(page, visit):
    def follow(name):
        page.get_by_role("link", name=name).first.press("Enter")

    visit(q="2.3.10")
    expect_verses(page, "2.3", 8, 12)
    expect(page.get_by_role("group", name="2.3.10")).to_be_focused()
    expect(page.get_by_role("group", name="2.3.10")).to_be_in_viewport()
    follow("Later verses")
    expect_verses(page, "2.3", 3, 17)
    expect(page.get_by_role("group", name="2.3.13")).to_be_focused()
    follow("Whole chapter")
    expect_verses(page, "2.3", 1, MAX_VERSES)
    follow("Later verses")  # past the server's limit
    expect_verses(page, "2.3", 11, 30)
    follow("Next: 2.4")
    expect_verses(page, "2.4", 1, 8)
    expect(page.get_by_role("heading", name="Tales 2.4")).to_be_focused()
    expect(page.locator("#passage .english")).to_have_count(8)
    ask(page, "2.1")
    follow("Previous: 1.7")
    expect_verses(page, "1.7", 1, 8)
    ask(page, "2.3.99")
    expect(page.locator("#search .error")).to_contain_text("no verse 99")
    expect(page.locator("#passage")).to_be_hidden()


def test_the_url_holds_the_view_through_reload_back_forward_and_other_tabs(page, visit):
    hits = page.locator("#hits > li")
    visit(q="sage")
    expect(hits).to_have_count(10)
    page.get_by_role("button", name="More results").press("Enter")
    expect(hits.nth(10).get_by_role("link").first).to_be_focused()
    expect(page.get_by_role("button", name="More results")).to_be_hidden()
    headings = hits.locator("h2").all_inner_texts()
    assert len(set(headings)) == len(headings) >= 14
    visit()
    expect(hits.locator("h2")).to_have_text(headings)

    page.get_by_label("Book").select_option("Book 2")
    expect(hits).to_have_count(7)
    page.get_by_text("Latin letters").click()
    expect(hits.first.locator("mark").first).to_have_text("muniḥ")
    (link := page.get_by_role("link", name="Read around 2.3.1", exact=True)).press("Enter")
    expect_verses(page, "2.3", 1, 3)
    assert in_url(page) == {"tab": "search", "q": "sage", "book": "2", "script": "iast", "read": "2.3.1"}
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    page.go_forward()
    visit()
    expect_verses(page, "2.3", 1, 3)
    expect(page.locator("#passage .original mark").first).to_have_text("muniḥ")
    expect(page).to_have_title("2.3.1 – Sandarbha")

    page.get_by_role("tab", name="Translate").click()
    assert in_url(page)["read"] == "2.3.1"
    page.go_back()
    expect(hits).to_have_count(7)
    expect(hits.first).to_be_visible()
    page.go_forward()
    expect(page.get_by_role("tabpanel", name="Translate")).to_be_visible()


@pytest.mark.parametrize("has_clipboard", [True, False])
def test_a_verse_is_copied_with_its_citation(page, visit, has_clipboard):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script("window.systemClipboard = navigator.clipboard")
    if not has_clipboard:  # as over plain HTTP
        page.add_init_script("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    visit(read=(locator := f"1.2.{2 + has_clipboard}"), script="iast")
    page.get_by_role("button", name=f"Copy {locator}").click()
    expect(page.locator("#search .status")).to_have_text("The verse is copied.")
    expected = f"rājā śatruṃ jayati\nA verse of 3 words. (machine translation)\n— Tales {locator}"
    until(lambda: page.evaluate("systemClipboard.readText()") == expected, 20)


def test_markup_in_a_link_or_in_the_texts_stays_text(page, visit):
    def with_the_collections_english(route):
        reply = (response := route.fetch()).json()
        for verse in reply.get("verses", ()):
            verse |= {"translation": f"𝔸 sage {MARKUP}", "translation_marks": [[2, 6]]}
        route.fulfill(response=response, json=reply)

    page.route("**/read", with_the_collections_english)
    visit(q=f"sage {MARKUP}", read="1.1.1")
    expect(page.locator("#passage h2")).to_contain_text(MARKUP)
    expect(page.locator("#passage .english").first).to_have_text(f"Translation 𝔸 sage {MARKUP}")
    assert page.locator("#passage .english mark").first.text_content() == "sage"
    visit(q="sage", book=MARKUP, results="1e9", around="-1", script="x")
    expect(page.locator("#search .error")).to_contain_text(MARKUP)
    assert not page.locator("img").count()


def test_a_late_reply_never_replaces_a_newer_one(page, visit):
    visit(q="sage")
    # The next reply is held after it has arrived, where cancelling its request no longer stops it.
    page.evaluate("""() => {
        const { json } = Response.prototype;
        Response.prototype.json = async function () {
            if (!this.url.endsWith("/search")) return json.call(this);
            Response.prototype.json = json;
            const reply = await json.call(this);
            await new Promise((resolve) => (window.release = resolve));
            return reply;
        };
    }""")
    ask(page, "crocodile")
    until(lambda: page.evaluate("Boolean(window.release)"))
    ask(page, "Who cut the net?")
    expect(page.locator("#hits h2").first).to_contain_text("doves-and-net")
    page.evaluate("release(); new Promise((resolve) => setTimeout(resolve))")
    assert "doves-and-net" in page.locator("#hits h2").first.inner_text()


def test_a_failing_translator_leaves_the_verses_to_read(page, visit):
    def refuse_to_translate(route):
        route.fulfill(status=503, json={}) if route.request.post_data_json["translate"] else route.fallback()

    page.route("**/read", refuse_to_translate)
    visit(read="1.2")
    expect(page.locator("#search .error")).to_contain_text("could not be translated")
    expect_verses(page, "1.2", 1, 8)
