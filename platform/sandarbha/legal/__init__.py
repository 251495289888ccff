"""Labelling legal orders sentence by sentence, and summarising them for each reader."""

from sandarbha.legal.labeller import LabelledOrder, LabelledSentence, Labeller
from sandarbha.legal.outcome import Outcome
from sandarbha.legal.roles import RoleScores, score_roles
from sandarbha.legal.summaries import Line, Summariser, Summary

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
