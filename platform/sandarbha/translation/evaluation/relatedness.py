"""How alike languages are in writing (the thesis's figure 4.3), and which to train together."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import jinja2
from rapidfuzz.distance import LCSseq

from sandarbha.errors import UserError, require_extra
from sandarbha.evaluation.bleu_chrf import Chrf
from sandarbha.files.parallel import ParallelRow
from sandarbha.text.languages import LANGUAGES, sort_language_codes
from sandarbha.text.scripts import BLOCKS, to_devanagari

MAX_ROWS = 5000


@dataclass(frozen=True)
class Relatedness:
    languages: list[str]
    measures: dict[str, dict[str, dict[str, float]]]  # by measure, then by both languages; 0 to 100
    families: list[list[str]]

    def heat_map(self) -> str:
        """As SVG."""
        templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
        return templates.get_template("relatedness.svg.jinja").render(vars(self))


def _unified(text: str, code: str) -> str:
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize

    return " ".join(trivial_tokenize(to_devanagari(text, LANGUAGES[code].script), code))


def measure_relatedness(rows: Sequence[ParallelRow]) -> Relatedness:
    """On the Indic languages' training rows, in Devanagari. The likest two are paired, then the likest two left."""
    require_extra("translate", "sacrebleu", "indicnlp")
    rows = [row for row in rows if row.split == "train"] or rows
    unified = [
        {code: _unified(text, code) for code, text in row.texts.items() if LANGUAGES[code].script in BLOCKS}
        for row in random.Random(0).sample(rows, min(len(rows), MAX_ROWS))
    ]
    languages = sort_language_codes({code for texts in unified for code in texts})
    measures: dict[str, dict[str, dict[str, float]]] = {name: {c: {} for c in languages} for name in ("chrF++", "LCSR")}
    likeness = {}
    for one, other in combinations(languages, 2):
        if pairs := [(texts[one], texts[other]) for texts in unified if one in texts and other in texts]:
            ones, others = zip(*pairs, strict=True)
            chrf = (Chrf(others).corpus_score(ones) + Chrf(ones).corpus_score(others)) / 2
            lcsr = 100 * fmean(LCSseq.normalized_similarity(*pair) for pair in pairs)
            for table, value in zip(measures.values(), (chrf, lcsr), strict=True):
                table[one][other] = table[other][one] = round(value, 2)
            likeness[one, other] = chrf + lcsr
    if not likeness:
        raise UserError("Relatedness needs rows that have two or more Indic languages.")
    families: list[list[str]] = []
    for pair in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if not any(code in family for family in families for code in pair):
            families.append(list(pair))
    return Relatedness(languages, measures, sorted(families))
