"""English search over Sanskrit and other Indic texts. `sandarbha.workflows` builds and opens an index."""

from sandarbha.retrieval.evaluation.runs import RunScore, evaluate_runs
from sandarbha.retrieval.index.search import Hit, Index, QueryError, Verse
from sandarbha.retrieval.index.settings import IndexSettings
from sandarbha.retrieval.lexicon.train import train_lexicon

__all__ = ["Hit", "Index", "IndexSettings", "QueryError", "RunScore", "Verse", "evaluate_runs", "train_lexicon"]
