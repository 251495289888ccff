"""English search over Sanskrit and other Indic texts. `sandarbha.workflows` builds and opens an index.

The folders follow the work. `collection` reads texts into documents and passages. `lexicon` learns which Indic
letters give rise to which English words. `scorers` has the ranking methods. `index` stores what they need and answers
queries. `glosses` gives English for each word of a verse. `training` fine-tunes neural retrievers, and `evaluation`
scores rankings.
`answering` has a chat model answer from the verses that were found.

Terms used throughout:
    document   what a search ranks, usually a chapter
    passage    a verse or line of a document, which a search shows
    span       consecutive passages of one document, joined so that a neural model reads them together
    key        the phonetic key of a text: one ASCII letter for each sound, in any script (`text.phonetic_keys`)
    scheme     a way to write Sanskrit in Latin letters, such as IAST or Harvard-Kyoto
    sandhi     the sound changes where two Sanskrit words meet, which often also join them in writing
    route      what is translated: nothing (`direct`), the documents (`document`) or the queries (`query`)
"""

from sandarbha.retrieval.answering.answerer import Answer
from sandarbha.retrieval.evaluation.runs import RunScore, evaluate_runs
from sandarbha.retrieval.glosses.parts import GlossPart
from sandarbha.retrieval.index.ranker import QueryError
from sandarbha.retrieval.index.results import Gloss, Hit, Reading, SearchedWord, Verse, WordMatch
from sandarbha.retrieval.index.search import Index
from sandarbha.retrieval.index.settings import IndexSettings
from sandarbha.retrieval.lexicon.train import train_lexicon

__all__ = [
    "Answer",
    "Gloss",
    "GlossPart",
    "Hit",
    "Index",
    "IndexSettings",
    "QueryError",
    "Reading",
    "RunScore",
    "SearchedWord",
    "Verse",
    "WordMatch",
    "evaluate_runs",
    "train_lexicon",
]
