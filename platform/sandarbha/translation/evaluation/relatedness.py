"""Measure how alike Indic languages are in writing (the thesis's figure 4.3), and suggest which to train together.

Parallel texts are mapped to Devanagari, so that only their words differ. Each pair of languages is then compared by
chrF++ and by LCSR, the length of the longest common subsequence of characters over that of the longer text.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from statistics import fmean

from rapidfuzz.distance import LCSseq

from sandarbha.errors import UserError, require_extra
from sandarbha.evaluation.bleu_chrf import Chrf
from sandarbha.files.parallel import ParallelRow
from sandarbha.files.templates import render_template
from sandarbha.text.languages import LANGUAGES, sort_language_codes
from sandarbha.text.scripts import BLOCKS, to_devanagari

MAX_ROWS = 5000  # more are sampled, to bound the time taken

ScoreTable = dict[str, dict[str, float]]  # by one language, then by another; 0 to 100


@dataclass(frozen=True)
class Relatedness:
    """The similarity of each pair of languages."""

    languages: list[str]
    measures: dict[str, ScoreTable]  # for chrF++ and LCSR
    families: list[list[str]]  # pairs to train together, as a recipe's `families` takes them

    def heat_map(self) -> str:
        """Draw both tables as one SVG image."""
        return render_template(__package__, "relatedness.svg.jinja", **vars(self))


def _devanagari_tokens(text: str, code: str) -> str:
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize

    return " ".join(trivial_tokenize(to_devanagari(text, LANGUAGES[code].script), code))


def measure_relatedness(rows: Sequence[ParallelRow]) -> Relatedness:
    """Compare the Indic languages on the training rows, or on all rows if none is marked as such.

    The two most similar languages become a family, then the two most similar of the rest, and so on.
    """
    require_extra("translate", "sacrebleu", "indicnlp")
    rows = [row for row in rows if row.split == "train"] or rows
    sample = [
        {code: _devanagari_tokens(text, code) for code, text in row.texts.items() if LANGUAGES[code].script in BLOCKS}
        for row in random.Random(0).sample(rows, min(len(rows), MAX_ROWS))
    ]
    languages = sort_language_codes(set(chain(*sample)))
    measures: dict[str, ScoreTable] = {name: {code: {} for code in languages} for name in ("chrF++", "LCSR")}
    similarity = {}
    for first, second in combinations(languages, 2):
        if pairs := [(texts[first], texts[second]) for texts in sample if first in texts and second in texts]:
            first_texts, second_texts = zip(*pairs, strict=True)
            chrf = (Chrf(second_texts).corpus_score(first_texts) + Chrf(first_texts).corpus_score(second_texts)) / 2
            lcsr = 100 * fmean(LCSseq.normalized_similarity(*pair) for pair in pairs)
            for table, score in zip(measures.values(), (chrf, lcsr), strict=True):
                table[first][second] = table[second][first] = round(score, 2)
            similarity[first, second] = chrf + lcsr
    if not similarity:
        raise UserError("Relatedness needs rows that have two or more Indic languages.")
    families: list[list[str]] = []
    for pair in sorted(similarity, key=similarity.__getitem__, reverse=True):
        if set(pair).isdisjoint(chain(*families)):
            families.append(list(pair))
    return Relatedness(languages, measures, sorted(families))
