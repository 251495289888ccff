"""Reading the network, alphabet and word list out of one of Tesseract's `.traineddata` files."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]  # a row for each output, with its bias last

_NETWORK, _WORDS, _LETTERS, _CODES = 17, 19, 21, 22  # places in the file's table of parts
_HAS_LEARNING_RATES = 64
_INT8, _DOUBLE = 1, 128
# Every published model of the product's languages has these layers, in other sizes.
_LAYOUT = "Input Convolve Tanh Maxpool XYTranspose SummLSTM LSTM RTLReversed LSTM LSTM Softmax".split()


class OtherNetworkError(Exception):
    """The file holds a model that only the Tesseract program can run."""


class _Bytes:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self._at = data, at

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self._at)
        self._at += struct.calcsize(f"<{layout}")
        return values

    def count(self) -> int:
        return int(self.take("I")[0])

    def text(self) -> str:
        return str(self.take(f"{self.count()}s")[0].decode())

    def array(self, kind: str, count: int) -> NDArray[Any]:
        values = np.frombuffer(self._data, kind, count, self._at)
        self._at += values.nbytes
        return values


class _Layer(NamedTuple):
    kind: str
    sizes: tuple[int, ...] = ()
    weights: Sequence[Weights] = ()


def _weights(data: _Bytes) -> Weights:
    mode, rows, columns = data.take("BII")
    if not mode & _DOUBLE:
        raise OtherNetworkError
    # A spare element comes before a matrix's own.
    matrix = data.array("i1" if mode & _INT8 else "<f8", 1 + rows * columns)[1:].reshape(rows, columns)
    scales = data.array("<f8", data.count())[:, None] if mode & _INT8 else 1
    return np.asarray(matrix * scales, np.float32)


def _layers(data: _Bytes) -> Iterator[_Layer]:
    data.take("b")
    kind = data.text()
    is_training, _, flags, *_ = data.take("bbiiii")
    data.text()
    if is_training or kind not in (*_LAYOUT, "Series"):
        raise OtherNetworkError
    if kind in ("Series", "XYTranspose", "RTLReversed"):
        yield from [] if kind == "Series" else [_Layer(kind)]
        for _ in range(data.count()):
            yield from _layers(data)
        if flags & _HAS_LEARNING_RATES:
            data.array("<f4", data.count())
    elif kind.endswith("LSTM"):
        yield _Layer(kind, data.take("i"), [_weights(data) for _ in range(4)])
    elif kind in ("Tanh", "Softmax"):
        yield _Layer(kind, (), [_weights(data)])
    else:
        yield _Layer(kind, data.take("5i" if kind == "Input" else "2i"))


class WordList:
    """A graph of letters, in which a node is the place of its first edge."""

    def __init__(self, data: _Bytes) -> None:
        _, alphabet, count = data.take("hii")
        self._edges, self._bits = data.array("<u8", count), int(alphabet).bit_length()

    def __contains__(self, letters: Sequence[int]) -> bool:
        node, ends_word = 0, False
        for place, letter in enumerate(letters):
            if place and not node:
                return False
            while (edge := int(self._edges[node])) & ((1 << self._bits) - 1) != letter:
                if edge >> self._bits & 1:  # the node's last edge
                    return False
                node += 1
            node, ends_word = edge >> (self._bits + 3), bool(edge >> self._bits & 4)
        return ends_word


@dataclass(frozen=True)
class TrainedData:
    height: int
    filters: Weights  # of a 3 by 3 convolution, whose outputs are pooled 3 by 3
    lstms: list[Sequence[Weights]]  # down, right, left and right; each has cell, input, forget and output gates
    softmax: Weights
    blank: int
    letters: list[str]  # one for each output; the first is a space
    numbers: list[int]  # each output's number in the word list
    words: WordList | None


def read_traineddata(file: Path) -> TrainedData:
    try:
        return _parsed(file.read_bytes())
    except (struct.error, ValueError, IndexError) as error:  # the program says what is wrong with a damaged file
        raise OtherNetworkError from error


def _parsed(content: bytes) -> TrainedData:
    table = _Bytes(content)
    starts = {part: start for part, start in enumerate(table.array("<i8", table.count()).tolist()) if start >= 0}
    if not {_NETWORK, _LETTERS, _CODES} <= starts.keys():
        raise OtherNetworkError
    layers = list(_layers(network := _Bytes(content, starts[_NETWORK])))
    if [layer.kind for layer in layers] != _LAYOUT:
        raise OtherNetworkError
    (_, height, _, depth, _), reach, pool = layers[0].sizes, layers[1].sizes, layers[3].sizes
    if (depth, reach, pool) != (1, (1, 1), (3, 3)) or not height or height % 3:
        raise OtherNetworkError
    network.text()
    blank = network.take("4i")[3]

    count, *rows = content[starts[_LETTERS] : starts[_CODES]].decode().split("\n")
    alphabet = [" ", "", "", *(row.split(" ")[0] for row in rows[3 : int(count)])]  # two are not letters
    codes = _Bytes(content, starts[_CODES])
    by_outputs = {codes.take(f"{codes.take('bi')[1]}i"): number for number in range(codes.count())}
    if any(len(outputs) > 1 for outputs in by_outputs):
        raise OtherNetworkError
    filters, *lstms, softmax = (layer.weights for layer in layers if layer.weights)
    numbers = [by_outputs.get((output,), 1) for output in range(len(softmax[0]))]
    letters = [alphabet[number] for number in numbers]
    words = WordList(_Bytes(content, starts[_WORDS])) if _WORDS in starts else None
    return TrainedData(height, filters[0], lstms, softmax[0], blank, letters, numbers, words)
