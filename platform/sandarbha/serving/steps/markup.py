"""Splitting HTML into the text to translate and the markup to keep byte for byte.

A *run* is the text between two pieces of markup, and may be empty. Markup is a tag, a comment, a declaration, or a
whole *protected* element: one that holds code, or has `translate="no"`.
"""

import html
import re
from collections.abc import Sequence
from html.parser import HTMLParser

_CODE_ELEMENTS = ("script", "style", "code", "pre", "textarea")
_VOID_ELEMENTS = "area base br col embed hr img input link meta param source track wbr".split()  # have no end tag
# The parser only finds offsets, so it reads a copy with these characters blanked. With no line breaks, a column is
# an offset. With no `&`, it decodes nothing. With no `[`, it reads `<![...]>` as a browser does, and does not raise.
_BLANKS = str.maketrans("\n&[", " __")
_OVERLONG_REFERENCE = re.compile(r"(&#\d{10,};?)")  # kept as markup, since `html.unescape` raises on a very long one


class _RunFinder(HTMLParser):
    """Collects the start and end offsets of a page's runs."""

    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea")  # type: ignore[misc]

    def __init__(self, page: str) -> None:
        super().__init__()
        self.runs: list[tuple[int, int]] = []
        self._run_start: int | None = None  # None until the run has text
        self._protected_tag, self._depth = "", 0  # depth: how many elements of that name are open
        # `close` would rescan the rest of the page for each unclosed `<`. `feed` stops at the first.
        self.feed(page.translate(_BLANKS))
        if page.startswith("<!--", self.getpos()[1]):  # a comment that never ends is markup
            self._end_run()
        else:  # and anything else that is left is text
            self.handle_data("")
        self.runs.append((len(page) if self._run_start is None else self._run_start, len(page)))

    def handle_data(self, data: str) -> None:
        if self._run_start is None and not self._depth:
            self._run_start = self.getpos()[1]

    def _end_run(self, *_: object) -> None:
        if not self._depth:
            end = self.getpos()[1]
            self.runs.append((end if self._run_start is None else self._run_start, end))
            self._run_start = None

    handle_startendtag = handle_comment = handle_decl = handle_pi = _end_run  # type: ignore[assignment]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == self._protected_tag == "p":  # paragraphs do not nest, so a new one ends the last
            self._depth = 0
        self._end_run()
        if not self._depth:
            is_protected = tag in _CODE_ELEMENTS or (dict(attrs).get("translate") or "").lower() == "no"
            self._protected_tag = tag if is_protected and tag not in _VOID_ELEMENTS else ""
        if tag == self._protected_tag:
            self._depth += 1

    def handle_endtag(self, tag: str) -> None:
        self._end_run()
        if self._depth and tag == self._protected_tag:
            self._depth -= 1


class Markup:
    """An HTML page. `texts` has its runs as plain text, with references decoded and white space collapsed."""

    def __init__(self, page: str) -> None:
        pieces, last_end = [], 0  # markup and runs by turns
        for start, end in _RunFinder(page).runs:
            pieces += [page[last_end:start], *_OVERLONG_REFERENCE.split(page[start:end])]
            last_end = end
        self._markup = pieces[::2]
        self.texts = [re.sub(r"[ \t\r\n]+", " ", html.unescape(run)) for run in pieces[1::2]]

    def with_texts(self, texts: Sequence[str]) -> str:
        """Return the page with these texts, escaped, in place of its runs."""
        return "".join(tags + html.escape(text, quote=False) for tags, text in zip(self._markup, texts, strict=True))
