"""A query's word, with what the lexical scorer searches for in its place."""

from typing import NamedTuple

from sandarbha.retrieval.scorers.sound_search import SoundTerm


class QueryWord(NamedTuple):
    """A word of a query. With no terms and no sounds, the index does not know it."""

    text: str  # as it was typed, or in IAST if that was in an Indic script
    terms: dict[int, float]  # the weight of each of the lexicon's terms that stands for it, by the term's number
    sounds: list[SoundTerm]
    is_name: bool = False  # going by its capital or its script
    is_bridged: bool = False  # whether the lexicon lacks it, so that its terms are only near it in meaning

    @property
    def sound_fit(self) -> float:
        """How well the word's best match by sound fits, from 0 to 1."""
        return max((sound.matches.best_weight for sound in self.sounds), default=0)

    def with_sounds_scaled(self, factor: float) -> "QueryWord":
        """The same word, with the weight of each of its sounds multiplied."""
        return self._replace(sounds=[sound._replace(weight=sound.weight * factor) for sound in self.sounds])
