"""Reading word vectors in the text format of word2vec, GloVe and fastText."""

import io
from collections.abc import Container

import numpy as np

from sandarbha.errors import UserError
from sandarbha.files.arrays import Floats
from sandarbha.files.location import Location
from sandarbha.text.normalisation import fold

_COMMON_WORDS = 50_000  # these files list words by frequency, so the first lines cover most unseen text


def read_word_vectors(file: Location, vocabulary: Container[str]) -> tuple[list[str], Floats]:
    """Read the commonest words and those of `vocabulary`. Returns the folded words, and a matrix with their rows."""
    if not file.is_file():
        raise UserError(f"{file}: no such file. Set word_vectors to a text file with a word and its numbers on a line.")
    vectors: dict[str, Floats] = {}
    with io.TextIOWrapper(file.filesystem.open_input_stream(file.path), "utf-8-sig") as lines:
        try:
            for rank, line in enumerate(lines, 1):
                word, _, numbers = line.strip().partition(" ")  # word2vec's header line has only one number here
                if " " in numbers and ((word := fold(word)) in vocabulary or rank <= _COMMON_WORDS):
                    vectors[word] = vectors[word] if word in vectors else np.array(numbers.split(), np.float32)
            return list(vectors), np.stack(list(vectors.values()))
        except ValueError as error:
            raise UserError(f"{file}: is not word vectors as UTF-8 text, with one word on each line.") from error
