"""Top-down clustering: split the least coherent cluster in two, by k-means."""

from collections.abc import Iterator

import numpy as np

from wsd_core.methods.agglomerative import Agglomerative, Link, check_link, cosine_distances
from wsd_core.methods.kmeans import RESTARTS, k_means
from wsd_core.methods.partitioning import MAX_OVERLAP, MAX_SENSES, Partitioning
from wsd_core.methods.points import Points


def coherence(vectors: np.ndarray, measure: Link) -> float:
    """The greatest (single), least (complete) or mean cosine of two rows; infinite if they can't be split."""
    n = len(vectors)
    if (vectors == vectors[0]).all():
        return np.inf
    if measure == "group-average":
        return float(((vectors.sum(axis=0) ** 2).sum() - (vectors**2).sum()) / (n * (n - 1)))
    # Comparing all pairs is quadratic, so a large cluster is judged by evenly spaced rows.
    distances = cosine_distances(vectors[:: 1 + (n - 1) // Agglomerative.max_points])
    return float(1 - (distances.min() if measure == "single" else distances.max()))


class Divisive(Partitioning):
    """With the same vectors and seed, a finer clustering only splits the clusters of a coarser one."""

    def __init__(
        self,
        senses: int | None = None,
        coherence: Link = "group-average",
        restarts: int = RESTARTS,
        max_senses: int = MAX_SENSES,
        max_overlap: float = MAX_OVERLAP,
        random_state: int = 0,
    ) -> None:
        self.senses = senses
        self.coherence = coherence
        self.restarts = restarts
        self.max_senses = max_senses
        self.max_overlap = max_overlap
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        check_link("coherence", self.coherence)

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        vectors, clusters = points.vectors, np.zeros(len(points), np.int64)
        coherences = [coherence(vectors, self.coherence)]
        for k in counts:
            while len(coherences) < k and min(coherences) < np.inf:
                loosest, new = int(np.argmin(coherences)), len(coherences)
                rows = np.flatnonzero(clusters == loosest)
                clusters[rows[k_means(vectors[rows], 2, self.restarts, self.random_state) == 1]] = new
                coherences[loosest] = coherence(vectors[clusters == loosest], self.coherence)
                coherences.append(coherence(vectors[clusters == new], self.coherence))
            yield clusters.copy()
