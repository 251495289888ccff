"""Typeset a five-language issue whose right groups are known, in designs that the shared magazine does not use.

The text is NTREX-128 and FLORES-200 (CC BY-SA 4.0). Editions merge, split, drop and move paragraphs.
"""

import argparse
import json
import random
import sys
from html import escape
from itertools import groupby
from pathlib import Path

import pyarrow.parquet as pq

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from typeset import bind, fonts, print_pdf, scan

LANGUAGES = ("en", "kn", "ml", "ta", "te")
SPLIT_SHARE, MISSING_SHARE = 0.2, 0.08  # of the groups
ARTICLES = 10
COMMON = """
@page { size: A4; margin: 22mm 17mm 19mm 13mm }
figure { height: 34mm; margin: 6pt 0; break-inside: avoid; overflow: hidden; background: #888 }
aside { margin: 6pt 0; text-indent: 0 } aside.dark { background: #2b3a55; color: white }
h1 { font-size: 15pt; margin: 12pt 0 5pt }
"""
DESIGNS = {
    "indented": f"body {{ font: 10pt/1.55 {fonts('Serif')}; column-gap: 5mm }} p {{ margin: 0; text-indent: 1.5em }}",
    "justified": f"""body {{ font: 9.5pt/1.7 {fonts("Serif")}; text-align: justify; column-rule: 0.4pt solid #777 }}
        p {{ margin: 0 }} p + p, figure + p, aside + p {{ text-indent: 1em }} h1 {{ text-align: center }}
        aside {{ background: none; border: 0.8pt solid }}""",
    "tight": "body { font-size: 9pt; line-height: 1.45; column-gap: 4mm } p { margin: 0 0 4pt }",
}


def picture(rng):
    """The HTML of a figure of random grey circles."""

    def circle():
        x, y, radius, tone = (rng.randrange(*span) for span in ((400,), (130,), (6, 50), (30, 230)))
        return f"<circle cx={x} cy={y} r={radius} fill='rgb({tone},{tone},{tone})' />"

    return f"<figure><svg width=400 height=130>{''.join(circle() for _ in range(60))}</svg></figure>"


def article_groups(sentences, box, rng):
    """Cut an article into groups that should align: each one's kind, and its paragraphs in each language.

    A group has one to four sentences. Some are split in two in some languages, and some are missing from one language.
    """
    groups, rest = [("heading", {code: [sentences[0][code]] for code in LANGUAGES})], sentences[1:]
    while rest:
        size = rng.randint(1, 4)
        rows, rest = rest[:size], rest[size:]
        split_in = rng.sample(LANGUAGES, rng.choice((1, 4))) if rows[1:] and rng.random() < SPLIT_SHARE else []
        missing_in = rng.choice(LANGUAGES) if rng.random() < MISSING_SHARE else None
        halves = (rows[:1], rows[1:])
        texts = {
            code: [" ".join(row[code] for row in part) for part in (halves if code in split_in else (rows,))]
            for code in LANGUAGES
            if code != missing_in
        }
        groups.append(("body", texts))
    return [*groups, ("box", {code: [box[code]] for code in LANGUAGES})]


def edition(articles, code, rng):
    """The edition as text and as HTML. Boxes and pictures fall in other places in each edition."""
    texts, html = [], ""
    for groups in articles:
        parts = [(kind, text) for kind, paragraphs in groups for text in paragraphs.get(code, [])]
        parts.insert(rng.randint(2, len(parts) - 1), parts.pop())
        before_picture = rng.randrange(1, len(parts))
        for index, (kind, text) in enumerate(parts):
            tag = {"heading": "h1", "body": "p", "box": "aside"}[kind]
            html += f"<{tag} class={rng.choice(('light', 'dark'))}>{escape(text)}</{tag}>"
            html += picture(rng) if index == before_picture else ""
            texts.append(text)
    return "\n\n".join(texts), html


def make_issue(data, out, design):
    """Write each edition under `out` as text, a digital PDF and a scan, with the right groups in `gold.jsonl`."""
    rng = random.Random(design)
    rows = pq.read_table(data / "translation/ntrex.parquet").to_pylist()
    documents = [list(sentences)[:22] for _, sentences in groupby(rows, lambda row: row["document"])]
    documents = [sentences for sentences in documents if len(sentences) > 6]
    documents = documents[list(DESIGNS).index(design) :: len(DESIGNS)][:ARTICLES]  # each design has different ones
    boxes = rng.sample(pq.read_table(data / "translation/flores-dev-paragraphs.parquet").to_pylist(), ARTICLES)
    articles = [article_groups(sentences, box, rng) for sentences, box in zip(documents, boxes, strict=True)]
    for kind in ("text", "digital", "scanned"):
        (out / kind).mkdir(parents=True, exist_ok=True)
    with open(out / "gold.jsonl", "w", encoding="utf-8") as gold:
        for number, groups in enumerate(articles):
            for kind, texts in groups:
                joined = {code: " ".join(paragraphs) for code, paragraphs in texts.items()}
                print(json.dumps({"article": number, "kind": kind, **joined}), file=gold)
    for code in LANGUAGES:
        text, html = edition(articles, code, rng)
        columns = 2 if code == "ml" else rng.choice((2, 3))
        pdf = print_pdf(html, f"{COMMON} body {{ columns: {columns} }} {DESIGNS[design]}")
        (out / f"text/digest_{code}.txt").write_text(text, "utf-8")
        (out / f"digital/digest_{code}.pdf").write_bytes(pdf)
        (out / f"scanned/digest_{code}.pdf").write_bytes(bind(scan(pdf, rng.uniform(-1.5, 1.5))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("design", choices=DESIGNS)
    make_issue(**vars(parser.parse_args()))
