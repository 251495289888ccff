"""ROUGE F1 (Lin, 2004) without stemming, over words of any script."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from sandarbha.text.normalisation import words


def _f1(overlap: int, combined_size: int) -> float:
    return 2 * overlap / combined_size if combined_size else 0


def _ngram_f1(tokens: Sequence[str], reference: Sequence[str], length: int) -> float:
    ngrams, reference_ngrams = _ngrams(tokens, length), _ngrams(reference, length)
    return _f1((ngrams & reference_ngrams).total(), ngrams.total() + reference_ngrams.total())


def _ngrams(tokens: Sequence[str], length: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(length)), strict=False))


def rouge(hypothesis: str, reference: str) -> dict[str, float]:
    """Score a summary from 0 to 1 by shared words (`rouge1`), pairs (`rouge2`) and longest subsequence (`rougeL`)."""
    tokens, reference_tokens = words(hypothesis), words(reference)
    scores = {f"rouge{length}": _ngram_f1(tokens, reference_tokens, length) for length in (1, 2)}
    scores["rougeL"] = _f1(LCSseq.similarity(tokens, reference_tokens), len(tokens) + len(reference_tokens))
    return dict.fromkeys(scores, 1.0) if tokens == reference_tokens else scores
