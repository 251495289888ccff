"""Labelling legal orders sentence by sentence, and summarising them for each reader."""

from sandarbha.legal.evaluation.roles import RoleScores, score_roles
from sandarbha.legal.facts.outcome import Outcome
from sandarbha.legal.labelling.labeller import LabelledOrder, LabelledSentence, Labeller
from sandarbha.legal.summaries.summariser import Line, Summariser, Summary

__all__ = [
    "LabelledOrder",
    "LabelledSentence",
    "Labeller",
    "Line",
    "Outcome",
    "RoleScores",
    "Summariser",
    "Summary",
    "score_roles",
]
