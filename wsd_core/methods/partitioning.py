"""The base of the classic clustering methods, and their shared rule for the number of senses."""

from collections.abc import Iterator
from functools import cache
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import DIMENSIONS
from wsd_core.methods.base import Supervision
from wsd_core.methods.clustering import Clustering, by_size
from wsd_core.methods.points import (
    Points,
    checked_rows,
    choose_points,
    cluster_sums,
    document_points,
    plain_points,
)

MAX_SENSES = 8
MAX_OVERLAP = 0.35
SMALLEST_SENSE = 3
# The leading directions hold the senses, and later ones the topics within a sense.
FEWEST_DIMENSIONS = 10

# Settings that several methods have, with their least values.
_LEAST = {"senses": 1, "max_senses": 1, "max_overlap": 0, "min_gain": 0, "restarts": 1, "dimensions": 1}
_thread_pools = cache(ThreadpoolController)


def overlap(features: csr_array, clusters: np.ndarray) -> float:
    """The most that two clusters are alike: their mean similarity over the geometric mean of their own.

    It is about 1 for a random split, and 0 for clusters that share nothing. No point counts as like itself.
    """
    clusters = by_size(clusters)
    sizes, sums = np.bincount(clusters), cluster_sums(features, clusters)
    if len(sizes) < 2 or sizes.min() < SMALLEST_SENSE:
        return np.inf
    totals = (sums @ sums.T).toarray()
    within = (totals.diagonal() - np.bincount(clusters, (features**2).sum(axis=1))) / (sizes * (sizes - 1))
    if within.min() < 1e-6:
        return np.inf
    scale = sizes * np.sqrt(within)
    return float((totals / np.outer(scale, scale))[np.triu_indices(len(sizes), 1)].max())


class Partitioning(Clustering):
    """Clusters a term's documents or, given a matrix in place of contexts, its rows by cosine.

    With no `senses`, it adds senses up to `max_senses` while `overlap` stays under `max_overlap`.
    """

    max_points: ClassVar[int] = 30_000
    senses: int | None
    max_senses: int
    max_overlap: float
    random_state: int

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        """For each k in `counts`, at most k clusters. No k is above the number of points."""
        raise NotImplementedError

    def check_settings(self) -> None:
        for name, value in self.get_params().items():
            if name in _LEAST and value is not None and not value >= _LEAST[name]:
                raise InputError(f"{name} must be at least {_LEAST[name]}, not {value}")

    def fit(self, contexts: Contexts | ArrayLike, y: Supervision | None = None) -> Self:
        # Threads would add up in an order that varies, and the clusters could vary with it.
        with _thread_pools().limit(limits=1):
            if isinstance(contexts, Contexts):
                return super().fit(contexts, y)
            self.check_settings()
            points = plain_points(contexts, self.random_state)
            self._discourse = np.arange(len(points))
            self.labels_ = by_size(self._cluster_points(points))
            self.centres_ = normalize(cluster_sums(points.features, self.labels_))
            return self

    def predict(self, contexts: Contexts | ArrayLike) -> np.ndarray:
        """Takes what `fit` took. A plain vector goes to the nearest of `centres_`."""
        if isinstance(contexts, Contexts):
            return super().predict(contexts)
        return (checked_rows(contexts) @ self.centres_.T).toarray().argmax(axis=1)

    def cluster(self, contexts: Contexts) -> np.ndarray:
        self._discourse = contexts.discourse
        dimensions = min(max((self.senses or self.max_senses) + 2, FEWEST_DIMENSIONS), DIMENSIONS)
        return self._cluster_points(document_points(contexts, dimensions, self.random_state))

    def _cluster_points(self, points: Points) -> np.ndarray:
        self.clustered_, self._stand_ins = choose_points(points.vectors, self.max_points, self.random_state)
        points = points.take(self.clustered_)
        most = min(self.senses or self.max_senses, len(points))
        return self._choose(points, range(most if self.senses else 1, most + 1))[self._stand_ins]

    def _choose(self, points: Points, counts: range) -> np.ndarray:
        partitions = self.partitions(points, counts)
        chosen = next(partitions)
        for finer in partitions:
            if overlap(points.features, finer) >= self.max_overlap:
                break
            chosen = finer
        return chosen
