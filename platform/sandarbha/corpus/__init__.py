"""Parallel files in, an n-way aligned corpus out."""

from sandarbha.corpus.align.segments import align_segments
from sandarbha.corpus.build.builder import build_corpus
from sandarbha.corpus.dataset.export import export_corpus
from sandarbha.corpus.dataset.tables import Corpus
from sandarbha.corpus.inputs.plan import plan_build
from sandarbha.corpus.review.ratings import draw_sample
from sandarbha.corpus.settings import Settings
from sandarbha.evaluation.ratings import read_ratings

__all__ = [
    "Corpus",
    "Settings",
    "align_segments",
    "build_corpus",
    "draw_sample",
    "export_corpus",
    "plan_build",
    "read_ratings",
]
