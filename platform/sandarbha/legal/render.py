"""Writing a labelled order and its summaries as JSON, Markdown or one HTML page."""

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


def _escape(text: str) -> str:
    """Put text on one line, with Markdown's markup escaped and without the control characters of a terminal."""
    return _MARKUP.sub(r"\\\g<0>", regex.sub(r"\p{Cc}", "", " ".join(text.split())))


def _citation(line: Line) -> str:
    """Such as "sentence 4, 5, page 2". Sentences count from 1, as the HTML page and the table show them."""
    pages = f", page {', '.join(map(str, line.pages))}" if line.pages else ""
    return f"sentence {', '.join(str(index + 1) for index in sorted(line.sources))}{pages}"


def summary_record(summary: Summary) -> dict[str, Any]:
    """A summary as a JSON object: its fields, and the whole of it as `text`."""
    return asdict(summary) | {"text": f"{summary.outcome.text}\n{summary.text}"}


def _markdown_table(order: LabelledOrder) -> str:
    rows = ["| # | Page | Label | Confidence | Sentence |", "|---|---|---|---|---|"]
    for number, sentence in enumerate(order.sentences, 1):
        label, text = _escape(sentence.label), _escape(sentence.text)
        rows.append(f"| {number} | {sentence.page or ''} | {label} | {sentence.confidence:.2f} | {text} |")
    return "\n".join(rows)


def _markdown_bullet(line: Line) -> str:
    return f"- {_escape(line.text)} ({_citation(line)})" + (f" *[Source kept: {line.note}.]*" if line.note else "")


def _markdown_summary(summary: Summary) -> str:
    bullets, outcome_lines = list(map(_markdown_bullet, summary.lines)), len(summary.outcome.sources)
    opening = [f"## {_escape(summary.persona)}", "", f"**{summary.outcome.text}**", "", *bullets[:outcome_lines]]
    rest = bullets[outcome_lines:]
    return "\n".join([*opening, "", "In the order:", "", *rest] if rest else opening)


def render(order: LabelledOrder, summaries: Sequence[Summary] | None, format: Format, as_list: bool = True) -> str:
    """Write out the summaries or, if they are None, the order's labelled sentences. An HTML page shows both.

    Without `as_list`, JSON is the first record alone.
    """
    if format == "html":
        from sandarbha.files.templates import render_template

        hues = {label: round(360 * n / len(order.labels)) for n, label in enumerate(order.labels)}
        variables = {"order": order, "summaries": summaries or (), "hues": hues, "cite": _citation}
        return render_template("sandarbha.legal", "order.html.jinja", **variables)
    if format == "markdown":
        return _markdown_table(order) if summaries is None else "\n\n".join(map(_markdown_summary, summaries))
    records = list(map(asdict, order.sentences)) if summaries is None else list(map(summary_record, summaries))
    return json.dumps(records if as_list else records[0], ensure_ascii=False)
