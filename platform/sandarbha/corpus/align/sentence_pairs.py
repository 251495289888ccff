"""Pairing the sentences of two texts that are already in one row."""

from collections.abc import Iterator, Mapping

from sandarbha.corpus.align.costs import LinkScorer
from sandarbha.corpus.align.links import align_in_order
from sandarbha.corpus.align.passages import SCORE_DECIMALS, Passage
from sandarbha.corpus.settings import Settings

_STRICT_MIN_SCORE = 0.8  # the thesis's rule (3.6)
_MAX_FLOOR = 0.35  # fixed, because one paragraph has too few sentences to calibrate a scorer on
_PRIOR_CHARACTERS = 50  # added to both texts, which pulls the ratio of their lengths towards 1


def pair_sentences(
    passages: Mapping[str, Passage], settings: Settings
) -> Iterator[tuple[dict[str, Passage], float | None, str]]:
    """Align two passages, given by language, and yield each link and then each sentence that is in none.

    Each comes as its sentences by language, its score if it is a link, and the reason to reject it, or "" to keep it.
    """
    (source_code, source), (target_code, target) = passages.items()
    length_ratio = (target.lengths.sum() + _PRIOR_CHARACTERS) / (source.lengths.sum() + _PRIOR_CHARACTERS)
    links = align_in_order(source, target, LinkScorer(min(_MAX_FLOOR, settings.min_score), length_ratio))
    min_score = _STRICT_MIN_SCORE if settings.strict_sentences else settings.min_score
    for link in links:
        score = round(min(link.cosine, 1.0), SCORE_DECIMALS)
        reason = f"its score is not over {min_score:g}" if score <= min_score else ""
        if settings.strict_sentences and len(link.source) + len(link.target) > 2:
            reason = "not one to one"
        yield {source_code: source[link.source], target_code: target[link.target]}, score, reason
    for index in sorted(set(range(len(source))).difference(*(link.source for link in links))):
        yield {source_code: source[[index]]}, None, f"no {target_code} sentence matches it"
    for index in sorted(set(range(len(target))).difference(*(link.target for link in links))):
        yield {target_code: target[[index]]}, None, f"no {source_code} sentence matches it"
