"""The figures in a corpus's report: the thesis's tables 3.1 to 3.3 and 3.5, gathered with bounded memory."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from sandarbha.corpus.dataset.tables import Corpus, Record, row_texts
from sandarbha.evaluation.spread import Spread
from sandarbha.text.normalisation import word_spans
from sandarbha.text.sentences import sentence_spans

_HISTOGRAM_BINS = 20  # over scores from 0 to 1
_WEAKEST_ROWS = 20  # shown in the report, for a person to check


class Lengths:
    """How long some texts in one language are, in tokens, words and sentences."""

    def __init__(self) -> None:
        self.tokens, self.words, self.sentences = Spread(), Spread(), Spread()


def _lengths_by_language(rows: Iterable[Record], languages: list[str]) -> dict[str, Lengths]:
    lengths = {code: Lengths() for code in languages}
    for row in rows:
        for code, text in row_texts(row, languages).items():
            lengths[code].tokens.add(row["tokens"][code])
            lengths[code].words.add(len(word_spans(text)))
            lengths[code].sentences.add(sum(len(sentence_spans(paragraph)) for paragraph in text.split("\n\n")))
    return lengths


class Statistics:
    """A corpus's lengths, scores and counts. Making one reads all its tables."""

    def __init__(self, corpus: Corpus) -> None:
        languages = corpus.languages
        self.paragraphs = _lengths_by_language((row for row in corpus.rows() if row["kind"] != "heading"), languages)
        self.articles = _lengths_by_language(corpus.rows("articles"), languages)
        self.weakest = heapq.nsmallest(_WEAKEST_ROWS, corpus.rows(), key=lambda row: row["score"])
        self.rejected = Counter((row["table"], row["reason"]) for row in corpus.rows("rejected"))
        self.scores: dict[str, Spread] = defaultdict(Spread)  # by pair of languages, as "en-kn"
        self.histograms: dict[str, list[int]] = defaultdict(lambda: [0] * _HISTOGRAM_BINS)  # of those scores
        self.splits: Counter[str] = Counter()
        self.duplicates = self.complete = 0  # a complete row has a text in every language
        for row in corpus.rows():
            self.splits[row["split"]] += 1
            self.duplicates += 1 if row["duplicate_of"] else 0
            self.complete += 1 if all(row[code] for code in languages) else 0
            for pair, score in row["scores"].items():
                if score is not None:
                    self.scores[pair].add(score)
                    self.histograms[pair][min(max(int(score * _HISTOGRAM_BINS), 0), _HISTOGRAM_BINS - 1)] += 1
        # By the codes of two languages, the lengths of each one's side of their sentence pairs.
        self.sentences: dict[tuple[str, ...], list[Lengths]] = defaultdict(lambda: [Lengths(), Lengths()])
        for row in corpus.rows("sentences"):
            codes = tuple(row_texts(row, languages))
            for code, lengths in zip(codes, self.sentences[codes], strict=True):
                lengths.tokens.add(row["tokens"][code])
                lengths.words.add(len(word_spans(row[code])))
