"""Learn a vector for each term and each common gram, so that a verse and its translation point the same way.

A text's vector is the sum of those of its terms, or of its grams. Training is contrastive: given some of a
translation's terms, it must pick the verse from a batch of others, given some of each one's grams. Where the lexicon's
rates match word for word, these vectors match by subject, and so find a verse that is asked about in other words.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rich.progress import Progress

from sandarbha.files.arrays import Floats, Integers, SparseMatrix, open_arrays, save_arrays, start_offsets
from sandarbha.retrieval.lexicon.ngrams import Grams, gram_lengths

_DIMENSIONS = 128
_MIN_OCCURRENCES, _MAX_GRAM_LETTERS = 10, 6  # of a gram that gets a vector
_EPOCHS, _MAX_BATCH_ROWS, _MIN_BATCHES = 4, 2048, 32
_GRAM_DROPOUT, _TERM_DROPOUT = 0.5, 0.4
_LOGIT_SCALE = 8
_GRAM_LEARNING_RATE, _TERM_LEARNING_RATE, _PROJECTION_LEARNING_RATE = 0.02, 5e-3, 2e-3
_INITIAL_GRAM_SIZE, _INITIAL_NOISE, _RANDOM_TERM_SIZE = 0.02, 0.002, 0.3
_IDF_ADDED_COUNT, _TYPICAL_IDF, _MIN_IDF = 15, 6, 0.3


def quantise(vectors: Floats) -> tuple[Integers, Floats]:
    """Vectors as signed bytes, and the factor that restores each row."""
    scales = np.abs(vectors).max(axis=1, initial=np.finfo(np.float32).tiny).astype(np.float32) / 127
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales


def _idf(counts: Floats, rows: int) -> Floats:
    return np.asarray(np.maximum(np.log(rows / (counts + _IDF_ADDED_COUNT)), _MIN_IDF) / _TYPICAL_IDF, np.float32)


def _initial_term_vectors(english: Floats | None, term_count: int, random: np.random.Generator) -> Floats:
    """The main components of an English encoder's vectors, or else random ones."""
    from sklearn.preprocessing import normalize

    if english is None:
        return np.asarray(_RANDOM_TERM_SIZE * normalize(random.standard_normal((term_count, _DIMENSIONS), np.float32)))
    return np.asarray(normalize(english @ np.linalg.eigh(english.T @ english)[1][:, -_DIMENSIONS:]))


def _with_dropout(rows: SparseMatrix, share: float, random: np.random.Generator) -> SparseMatrix:
    rows.data *= random.random(rows.nnz, np.float32) > share
    rows.eliminate_zeros()
    return rows


def _batches(rows: int, random: np.random.Generator) -> Iterator[Integers]:
    for _ in range(_EPOCHS):
        yield from np.array_split(random.permutation(rows), max(_MIN_BATCHES, rows // _MAX_BATCH_ROWS))


def _fit(
    grams: SparseMatrix, terms: SparseMatrix, gram_vectors: Floats, term_vectors: Floats, progress: Progress
) -> Floats:
    """Train on the rows of `grams` and `terms`. Changes `gram_vectors` in place, and returns the terms' vectors."""
    import torch
    from torch.nn.functional import cross_entropy, normalize

    random, initial = np.random.default_rng(0), torch.tensor(term_vectors)
    # The shared projection carries what common terms teach to the rare ones, whose own offsets decay to nothing.
    projection = torch.eye(initial.shape[1], requires_grad=True)
    offsets = torch.zeros_like(initial, requires_grad=True)
    optimiser = torch.optim.AdamW(
        [
            {"params": [projection], "lr": _PROJECTION_LEARNING_RATE, "weight_decay": 0},
            {"params": [offsets], "lr": _TERM_LEARNING_RATE, "weight_decay": 1},
        ]
    )
    squared_gradients = np.full(len(gram_vectors), 1e-8, np.float32)
    for batch in progress.track(list(_batches(grams.shape[0], random)), description="Learning vectors"):
        batch_grams = _with_dropout(grams[batch], _GRAM_DROPOUT, random)
        batch_terms = _with_dropout(terms[batch], _TERM_DROPOUT, random)
        current = initial @ projection + offsets
        # SciPy does the sparse products and their gradients, many times faster than torch does on a CPU.
        verses = torch.tensor(batch_grams @ gram_vectors, requires_grad=True)
        translations = torch.tensor(batch_terms @ current.detach().numpy(), requires_grad=True)
        logits = _LOGIT_SCALE * normalize(translations) @ normalize(verses).T
        has_both = torch.tensor((np.diff(batch_grams.indptr) > 0) & (np.diff(batch_terms.indptr) > 0))
        targets = torch.where(has_both, torch.arange(len(batch)), -1)
        loss = cross_entropy(logits, targets, ignore_index=-1, reduction="sum")
        verse_gradients, translation_gradients = (
            part.numpy() for part in torch.autograd.grad(loss, [verses, translations])
        )
        optimiser.zero_grad()
        torch.autograd.backward(current, torch.tensor(batch_terms.T @ translation_gradients))
        optimiser.step()
        # Adagrad, on only the grams that the batch has.
        by_gram = batch_grams.T.tocsr()
        present = np.flatnonzero(np.diff(by_gram.indptr))
        steps = by_gram[present] @ verse_gradients
        squared_gradients[present] += np.einsum("ij,ij->i", steps, steps) / steps.shape[1]
        steps *= (_GRAM_LEARNING_RATE / np.sqrt(squared_gradients[present]))[:, None]
        gram_vectors[present] -= steps
    return np.asarray((initial @ projection + offsets).detach().numpy())


def write_vectors(
    folder: Path,
    grams: Grams,
    counts: SparseMatrix,
    uses: Sequence[list[int]],
    rates: SparseMatrix,
    english: Floats | None,
    progress: Progress,
) -> None:
    """Learn the vectors and store them.

    `counts` has each row's count of each of `grams`, and `uses` has the rows of each term. `rates` are the lexicon's,
    and `english` has an encoder's vector for each term. Training starts from those two.
    """
    from scipy.sparse import csc_array
    from sklearn.preprocessing import normalize

    row_count, random = counts.shape[0], np.random.default_rng(0)
    occurrences = np.asarray(counts.sum(axis=0))
    chosen = np.flatnonzero((occurrences >= _MIN_OCCURRENCES) & (gram_lengths(grams) <= _MAX_GRAM_LETTERS))
    gram_weights, gram_rows = _idf(occurrences[chosen], row_count), counts[:, chosen]
    gram_rows.data = np.sqrt(gram_rows.data) * gram_weights[gram_rows.indices]
    rows_by_term = [np.unique(rows) for rows in uses]
    starts = start_offsets(rows_by_term)
    ones = np.ones(starts[-1], np.float32)
    term_rows = csc_array((ones, np.concatenate(rows_by_term), starts), shape=(row_count, len(uses))).tocsr()
    term_vectors = _initial_term_vectors(english, len(uses), random) * _idf(np.diff(starts), row_count)[:, None]
    gram_vectors = rates[chosen] @ term_vectors
    gram_vectors *= _INITIAL_GRAM_SIZE / gram_vectors.std()
    gram_vectors += _INITIAL_NOISE * random.standard_normal(gram_vectors.shape, np.float32)
    trained_terms = _fit(normalize(gram_rows, copy=False), term_rows, gram_vectors, term_vectors, progress)
    gram_bytes, scales = quantise(gram_vectors)
    save_arrays(folder, grams=chosen.astype(np.int32), gram_vectors=gram_bytes, gram_scales=scales * gram_weights)
    save_arrays(folder, term_vectors=trained_terms)


class LexiconVectors:
    """Reads what `write_vectors` stored. `terms` has a row for each term, which is longer for a rarer one."""

    def __init__(self, folder: Path) -> None:
        self._grams, self._vectors, self._scales = open_arrays(folder, "grams", "gram_vectors", "gram_scales")
        (self.terms,) = open_arrays(folder, "term_vectors")

    def embed(self, counts: SparseMatrix) -> Floats:
        """A vector for each row of `counts`, which has a column for each of the lexicon's grams."""
        weights = counts[:, self._grams]
        weights.data = np.sqrt(weights.data) * self._scales[weights.indices]
        return np.asarray(weights @ self._vectors)
