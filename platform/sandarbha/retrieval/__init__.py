"""English search over Sanskrit and other Indic texts. `sandarbha.workflows` builds and opens an index."""

from sandarbha.retrieval.evaluate import RunScore, evaluate_runs
from sandarbha.retrieval.index import Hit, Index, QueryError, Verse
from sandarbha.retrieval.learning import train_lexicon
from sandarbha.retrieval.settings import IndexSettings

__all__ = ["Hit", "Index", "IndexSettings", "QueryError", "RunScore", "Verse", "evaluate_runs", "train_lexicon"]
