"""Similarities between a bounded number of discourses, and ridge regression on them."""

from functools import cached_property

import numpy as np
from numba import njit
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_array

from wsd_core.features.views import Views
from wsd_core.features.words import used_columns

VIEW_WEIGHTS = np.array([1, 0.3, 0.3, 0.25], np.float32)
RIDGE = 0.5


@njit(cache=True)
def _mirrored(matrix: np.ndarray) -> np.ndarray:
    """Copy the lower triangle over the upper, in strips that fit the processor's cache."""
    for low in range(0, len(matrix), 16):
        for column in range(low + 16):
            for row in range(max(low, column + 1), min(low + 16, len(matrix))):
                matrix[np.uint32(column), np.uint32(row)] = matrix[np.uint32(row), np.uint32(column)]
    return matrix


@njit(cache=True)
def _sparse_gram(values: np.ndarray, rows: np.ndarray, indptr: np.ndarray, n: int) -> np.ndarray:
    """From the columns of a matrix."""
    gram = np.zeros((n, n), np.float32)
    for column in range(len(indptr) - 1):
        start = indptr[column]
        for one in range(start, indptr[column + 1]):
            value, row = values[one], gram[rows[one]]
            for other in range(start, one):
                row[np.uint32(rows[np.uint32(other)])] += value * values[np.uint32(other)]
            row[rows[one]] += value * value
    return _mirrored(gram)


def gram(view: csr_array | np.ndarray) -> np.ndarray:
    if isinstance(view, np.ndarray):
        return view @ view.T
    columns = used_columns(view)[0].tocsc()
    return _sparse_gram(columns.data, columns.indices, columns.indptr, view.shape[0])


def one_hot(senses: np.ndarray, n_senses: int) -> np.ndarray:
    """A row of zeros for -1."""
    return np.eye(n_senses + 1, n_senses, dtype=np.float32)[senses]


class Similarity:
    def __init__(self, by_view: list[np.ndarray]) -> None:
        self.by_view = np.stack(by_view)
        self.total = self.weighted(VIEW_WEIGHTS)

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        return np.tensordot(weights, self.by_view, axes=1)

    @classmethod
    def of(cls, views: Views) -> "Similarity":
        return cls([gram(view) for view in views])

    def __len__(self) -> int:
        return len(self.total)

    @cached_property
    def inverse(self) -> np.ndarray:
        """Of the regularised similarity. The added constant stands for an intercept."""
        matrix = self.total + 1
        matrix.flat[:: len(self) + 1] += RIDGE
        return _mirrored(spotri(spotrf(matrix.T, clean=False, overwrite_a=True)[0], overwrite_c=True)[0].T)

    @cached_property
    def influence(self) -> np.ndarray:
        """Row i, times any targets, is what ridge regression predicts for i from the other rows alone."""
        influence = self.inverse / -self.inverse.diagonal()[:, None]
        influence.flat[:: len(self) + 1] = 0
        return influence
