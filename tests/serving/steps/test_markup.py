"""Which parts of an HTML page are translated."""

import time

import pytest

from sandarbha.serving.steps.markup import Markup


@pytest.mark.parametrize(
    ("page", "translated"),
    [
        ("", ""),
        ("one <b>two</b> three", "ONE <b>TWO</b> THREE"),
        ("<P  Title = 'a > b'\n hidden>one\r\n two</p >", "<P  Title = 'a > b'\n hidden>ONE TWO</p >"),
        ('<a href="?a=1&amp;b=[2]">a &lt; b &amp; &#99;</a>', '<a href="?a=1&amp;b=[2]">A &lt; B &amp; C</a>'),
        ("<!doctype html><?pi x?><!-- <b>a</b> -->b<br/>c", "<!doctype html><?pi x?><!-- <b>a</b> -->B<br/>C"),
        ("<script>if (a<b) c('<p>')</script>d", "<script>if (a<b) c('<p>')</script>D"),
        ("<pre>a\n<code>b</code>\nc</pre>d", "<pre>a\n<code>b</code>\nc</pre>D"),
        ("<textarea><!-- a</textarea>b", "<textarea><!-- a</textarea>B"),
        ("a<span translate=NO>b</span>c", "A<span translate=NO>b</span>C"),
        # Exactly the element that says so is protected.
        ('<img translate="no"><p>a</p>', '<img translate="no"><p>A</p>'),
        ('<div translate="no">a<div>b</div>c</div>d', '<div translate="no">a<div>b</div>c</div>D'),
        ('<my-name translate="no">a</my-name>b', '<my-name translate="no">a</my-name>B'),
        ('<p translate="no">a<p>b', '<p translate="no">a<p>B'),
        ('<p title="a translate=no">b</p>', '<p title="a translate=no">B</p>'),
        # Malformed pages lose nothing.
        ("a < b, c <d", "A &lt; B, C &lt;D"),
        ("a<!-- b", "A<!-- b"),
        ("a<code>b", "A<code>b"),
        ("a<script>b", "A<script>b"),
        ("a<![odd]>b<![ >c", "A<![odd]>B<![ >C"),
        pytest.param(f"a&#{'9' * 5000};b", f"A&#{'9' * 5000};B", id="overlong reference"),
    ],
)
def test_only_text_is_replaced(page, translated):
    markup = Markup(page)
    assert markup.with_texts([text.upper() for text in markup.texts]) == translated


@pytest.mark.parametrize("unit", ["<", "<a", "<a ", "</", "<!", "<!--", "<?", "<a b='", '<a b="> ', "<pre>", "&#1"])
def test_odd_input_takes_linear_time(unit):
    start = time.process_time()
    Markup(unit * (100_000 // len(unit)))
    assert time.process_time() - start < 2  # rescanning for each unit would take minutes
