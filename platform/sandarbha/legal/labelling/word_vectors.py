"""Word vectors in the text format of word2vec, GloVe and fastText."""

import io
from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.text.normalisation import fold

_COMMONEST = 50_000  # these files list words by frequency


def read_word_vectors(file: Location, wanted: Container[str]) -> tuple[list[str], NDArray[np.float32]]:
    """Of the commonest words, and of those that are `wanted`."""
    if not file.is_file():
        raise UserError(f"{file}: no such file. Set word_vectors to a text file with a word and its numbers on a line.")
    found: dict[str, NDArray[np.float32]] = {}
    with io.TextIOWrapper(file.filesystem.open_input_stream(file.path), "utf-8-sig") as lines:
        try:
            for number, line in enumerate(lines, 1):
                word, _, numbers = line.strip().partition(" ")
                if " " in numbers and (word := fold(word)) not in found and (number <= _COMMONEST or word in wanted):
                    found[word] = np.array(numbers.split(), np.float32)
            return list(found), np.stack(list(found.values()))
        except ValueError as error:
            raise UserError(f"{file}: is not word vectors as UTF-8 text, with one word on each line.") from error
