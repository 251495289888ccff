"""A labelled order and its summaries, as JSON, Markdown or one HTML page."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

import regex

from sandarbha.legal.labelling.labeller import LabelledOrder
from sandarbha.legal.summaries.summariser import Line, Summary

Format = Literal["markdown", "json", "html"]
SUFFIXES: dict[Format, str] = {"markdown": ".md", "json": ".json", "html": ".html"}

_MARKUP = regex.compile(r"[\\`*_\[\]<>|#&~]|(?<=^\d+)[.)]|^[-+=]")


def _plain(text: str) -> str:
    """Text that stays text in Markdown, and on a terminal."""
    return _MARKUP.sub(r"\\\g<0>", regex.sub(r"\p{Cc}", "", " ".join(text.split())))


def citation(line: Line) -> str:
    """Sentences count from 1, as the page and the table show them."""
    pages = f", page {', '.join(map(str, line.pages))}" if line.pages else ""
    return f"sentence {', '.join(str(own + 1) for own in sorted(line.sources))}{pages}"


def summary_record(summary: Summary) -> dict[str, Any]:
    return asdict(summary) | {"text": f"{summary.outcome.text}\n{summary.text}"}


def _markdown_table(order: LabelledOrder) -> str:
    rows = (
        f"| {number} | {own.page or ''} | {_plain(own.label)} | {own.confidence:.2f} | {_plain(own.text)} |"
        for number, own in enumerate(order.sentences, 1)
    )
    return "\n".join(["| # | Page | Label | Confidence | Sentence |", "|---" * 5 + "|", *rows])


def _markdown_summary(summary: Summary) -> str:
    lines = [
        f"- {_plain(line.text)} ({citation(line)})" + (f" *[Source kept: {line.note}.]*" if line.note else "")
        for line in summary.lines
    ]
    told = len(summary.outcome.sources)
    rest = ["", "In the order:", "", *lines[told:]] if lines[told:] else []
    return "\n".join([f"## {_plain(summary.persona)}", "", f"**{summary.outcome.text}**", "", *lines[:told], *rest])


def _page(order: LabelledOrder, summaries: Sequence[Summary]) -> str:
    from sandarbha.files.templates import render_template

    hues = {label: round(360 * n / len(order.labels)) for n, label in enumerate(order.labels)}
    return render_template(
        "sandarbha.legal", "order.html.jinja", order=order, summaries=summaries, hues=hues, cite=citation
    )


def render(order: LabelledOrder, summaries: Sequence[Summary] | None, format: Format, as_list: bool = True) -> str:
    """The summaries, or with none the labels. A page has both."""
    if format == "html":
        return _page(order, summaries or ())
    if format == "markdown":
        return _markdown_table(order) if summaries is None else "\n\n".join(map(_markdown_summary, summaries))
    records = list(map(asdict, order.sentences)) if summaries is None else list(map(summary_record, summaries))
    return json.dumps(records if as_list else records[0], ensure_ascii=False)
