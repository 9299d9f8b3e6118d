"""K-means from random centres, and Buckshot, which takes its centres from a small hierarchy."""

from collections.abc import Callable, Iterator
from math import isqrt
from typing import Literal

import numpy as np
from sklearn import cluster

from wsd_core.methods.agglomerative import Agglomerative, build_hierarchy, cut_hierarchy
from wsd_core.methods.partitioning import MAX_OVERLAP, MAX_SENSES, Partitioning
from wsd_core.methods.points import Points

RESTARTS = 10
Centres = Literal["k-means++"] | Callable[..., np.ndarray]


def k_means(
    vectors: np.ndarray, k: int, restarts: int, seed: int, start: Centres = "k-means++"
) -> np.ndarray:
    """The tightest of several runs. With no more than k distinct rows, each is a cluster."""
    if k == 1:
        return np.zeros(len(vectors), np.int64)
    distinct, copies = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) <= k:
        return copies.ravel()
    return cluster.KMeans(k, init=start, n_init=restarts, random_state=seed).fit_predict(vectors)


def buckshot_centres(vectors: np.ndarray, k: int, random_state: np.random.RandomState) -> np.ndarray:
    """The means of k group-average clusters of √(kn) random rows, so that the work is linear in n."""
    size = max(k, min(isqrt(k * len(vectors)), Agglomerative.max_points))
    sample = vectors[random_state.permutation(len(vectors))[:size]]
    clusters = cut_hierarchy(build_hierarchy(sample, "group-average"), k)
    means = [sample[clusters == at].mean(axis=0) for at in range(clusters.max() + 1)]
    # Duplicates can leave too few. A repeated centre wins no row, and scikit-learn then moves it.
    return np.resize(means, (k, vectors.shape[1]))


class KMeans(Partitioning):
    """Lloyd's algorithm on unit vectors, where distance orders pairs as cosine does."""

    def __init__(
        self,
        senses: int | None = None,
        restarts: int = RESTARTS,
        max_senses: int = MAX_SENSES,
        max_overlap: float = MAX_OVERLAP,
        random_state: int = 0,
    ) -> None:
        self.senses = senses
        self.restarts = restarts
        self.max_senses = max_senses
        self.max_overlap = max_overlap
        self.random_state = random_state

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        return (k_means(points.vectors, k, self.restarts, self.random_state) for k in counts)


class Buckshot(KMeans):
    """Each restart draws a new sample."""

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        return (
            k_means(points.vectors, k, self.restarts, self.random_state, buckshot_centres) for k in counts
        )
