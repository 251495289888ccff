"""Results as plain text tables, or as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

_FRACTIONS = ("comet", "bertscore", "loss", "accuracy", "macro_f1", "weighted_f1")


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]], labels: int = 1) -> str:
    """The first `labels` columns are set left, and the rest right."""
    lines = [header, *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index < labels else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def to_json(results: object) -> str:
    return json.dumps(results, ensure_ascii=False, default=asdict)


def format_score(metric: str, value: float | None) -> str:
    """With the decimals that the thesis gives."""
    return "" if value is None else f"{value:.{3 if metric in _FRACTIONS else 2}f}"
