"""The linear stored form: a softmax over weights of sparse features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from wsd_core.features.contexts import Contexts
from wsd_core.features.words import bag_of_words, weighted_words
from wsd_core.models.classifier import Classifier, softmax
from wsd_core.text.hashing import HashTable, index_table, lookup

# Each gives one row a discourse.
FEATURES: dict[str, Callable[[Contexts], csr_array]] = {
    "bag of words": bag_of_words,
    "weighted words": weighted_words,
}
MAX_WEIGHTS = 8_000


@njit(cache=True)
def _scores(
    values: np.ndarray, columns: np.ndarray, indptr: np.ndarray, rows: HashTable, weights: np.ndarray
) -> np.ndarray:
    scores = np.zeros((len(indptr) - 1, weights.shape[1]), np.float32)
    for row in range(len(scores)):
        for at in range(indptr[row], indptr[row + 1]):
            known = lookup(rows, np.uint64(columns[at]))
            if known >= 0:
                for sense in range(weights.shape[1]):
                    scores[row, sense] += values[at] * weights[known, sense]
    return scores


class SparseWeights:
    """Multiplies a wide sparse matrix by weights that only a few of its columns have."""

    def __init__(self, columns: np.ndarray, weights: np.ndarray) -> None:
        self._rows = index_table(columns.astype(np.uint64))
        self._weights = weights.astype(np.float32, order="C")

    def __call__(self, matrix: csr_array, start: int = 0, end: int | None = None) -> np.ndarray:
        indptr = matrix.indptr[start : None if end is None else end + 1]
        return _scores(matrix.data, matrix.indices, indptr, self._rows, self._weights)


def prune(
    columns: np.ndarray, weights: np.ndarray, usage: np.ndarray, max_weights: int = MAX_WEIGHTS
) -> tuple[np.ndarray, np.ndarray]:
    """Keep the features that move the scores most: their weights' spread times how much they are used."""
    spread = np.ptp(weights, axis=1) * usage
    kept = np.sort(np.argsort(-spread, kind="stable")[: max(max_weights // weights.shape[1], 1500)])
    kept = kept[spread[kept] > 0]
    centred = weights[kept] - weights[kept].mean(axis=1, keepdims=True)
    return columns[kept].astype(np.int32), centred.astype(np.float16)


@dataclass(eq=False)
class Linear(Classifier):
    features: str  # a key of `FEATURES`
    columns: np.ndarray
    weights: np.ndarray  # (columns, senses)
    bias: np.ndarray

    @classmethod
    def constant(cls, shares: np.ndarray) -> "Linear":
        """Gives every mention the same probabilities."""
        weights = np.zeros((0, len(shares)), np.float16)
        return cls("bag of words", np.zeros(0, np.int32), weights, np.log(shares).astype(np.float32))

    @cached_property
    def _multiply(self) -> SparseWeights:
        return SparseWeights(self.columns, self.weights)

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        if len(self.columns) == 0:
            return softmax(self.bias[None]).repeat(len(contexts), axis=0)
        return softmax(self._multiply(FEATURES[self.features](contexts)) + self.bias)[contexts.discourse]
