"""Training, running and scoring paragraph translators."""

from sandarbha.translation.evaluation.metrics import Metrics
from sandarbha.translation.evaluation.scorer import Score, Scorer
from sandarbha.translation.inference.translator import Translation, Translator

__all__ = ["Metrics", "Score", "Scorer", "Translation", "Translator"]
