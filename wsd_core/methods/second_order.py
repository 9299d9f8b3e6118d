"""Schütze's context-group discrimination: contexts are alike if their words keep the same company."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from wsd_core.features.vectors import right_singular_vectors, unit_rows
from wsd_core.methods.kmeans import RESTARTS, k_means
from wsd_core.methods.partitioning import MAX_OVERLAP, MAX_SENSES, Partitioning
from wsd_core.methods.points import Points, directions


def word_vectors(words: csr_array, dimensions: int, seed: int) -> np.ndarray:
    """Each word's row of the co-occurrence matrix WᵀW, reduced by SVD, at unit length.

    That matrix has the right singular vectors of W, so it is never formed.
    """
    basis = right_singular_vectors(words, min(dimensions, *words.shape), seed=seed)
    return unit_rows(words.T @ (words @ basis))


class SecondOrder(Partitioning):
    """K-means on the weighted sums of word vectors, which are learnt from the term's own documents."""

    def __init__(
        self,
        senses: int | None = None,
        dimensions: int = 30,
        restarts: int = RESTARTS,
        max_senses: int = MAX_SENSES,
        max_overlap: float = MAX_OVERLAP,
        random_state: int = 0,
    ) -> None:
        self.senses = senses
        self.dimensions = dimensions
        self.restarts = restarts
        self.max_senses = max_senses
        self.max_overlap = max_overlap
        self.random_state = random_state

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        vectors = directions(points.words @ word_vectors(points.words, self.dimensions, self.random_state))
        return (k_means(vectors, k, self.restarts, self.random_state) for k in counts)
