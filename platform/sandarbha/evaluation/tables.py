"""Formatting results as plain text tables, or as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

_FRACTIONS = ("comet", "bertscore", "loss", "accuracy", "macro_f1", "weighted_f1")  # the others run from 0 to 100


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]], labels: int = 1) -> str:
    """Lay out rows in aligned columns: the first `labels` to the left and the rest to the right. None is blank."""
    lines = [header, *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    template = "  ".join(f"{{:{'<' if column < labels else '>'}{width}}}" for column, width in enumerate(widths))
    return "\n".join(template.format(*line).rstrip() for line in lines)


def to_json(results: object) -> str:
    """Serialise results as one line of JSON, with dataclasses as objects."""
    return json.dumps(results, ensure_ascii=False, default=asdict)


def format_score(metric: str, value: float | None) -> str:
    """Round a score as the thesis does: three decimals for a fraction, and otherwise two. None is blank."""
    return "" if value is None else f"{value:.{3 if metric in _FRACTIONS else 2}f}"
