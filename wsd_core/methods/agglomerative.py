"""Bottom-up clustering over cosine distance. Hierarchies are SciPy linkage matrices."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from wsd_core.errors import InputError
from wsd_core.methods.clustering import by_size
from wsd_core.methods.partitioning import MAX_OVERLAP, MAX_SENSES, Partitioning
from wsd_core.methods.points import Points

Link = Literal["single", "complete", "group-average"]
ROUNDING = 1e-12


def check_link(setting: str, link: str) -> None:
    if link not in get_args(Link):
        raise InputError(f"{setting} must be one of {', '.join(get_args(Link))}, not {link!r}")


def cosine_distances(vectors: np.ndarray) -> np.ndarray:
    """Between unit rows, in condensed form. Computed this way, duplicates are at exactly 0."""
    return pdist(vectors, "sqeuclidean") / 2


def _group_average(between: np.ndarray) -> np.ndarray:
    """Merge the two clusters whose union has the least mean distance over all its pairs.

    SciPy's "average" counts only the pairs across the two, and so leaves outliers as the last clusters.
    `between` holds the sums of distances across clusters, and is overwritten.
    """
    n = len(between)
    within, sizes, nodes = np.zeros(n), np.ones(n), np.arange(n)
    # No more than each cluster's best merge. It is made exact only when the cluster comes first.
    bound = np.zeros(n)

    def merged_means(a: int) -> np.ndarray:
        union = sizes + sizes[a]
        means = 2 * (within + within[a] + between[a]) / (union * (union - 1))
        means[a] = np.inf
        return means

    merges: list[tuple[int, int, float, float]] = []
    while len(merges) < n - 1:
        a = int(bound.argmin())
        means = merged_means(a)
        b = int(means.argmin())
        if means[b] > bound[a] + ROUNDING:
            bound[a] = means[b]
            continue
        within[a] += within[b] + between[a, b]
        sizes[a] += sizes[b]
        between[:, a] = between[a] = between[a] + between[b]
        merges.append((nodes[a], nodes[b], means[b], sizes[a]))
        nodes[a], within[b], bound[b] = n + len(merges) - 1, np.inf, np.inf
        np.minimum(bound, merged_means(a), out=bound)
    return np.array(merges, np.float64)


def build_hierarchy(vectors: np.ndarray, link: Link) -> np.ndarray:
    if len(vectors) < 2:
        return np.zeros((0, 4))
    if link == "group-average":
        return _group_average(squareform(cosine_distances(vectors)))
    return hierarchy.linkage(cosine_distances(vectors), link)


def cut_hierarchy(merges: np.ndarray, k: int) -> np.ndarray:
    """Undo the last k - 1 merges, but none of duplicates. SciPy's `fcluster` gives fewer than k on ties."""
    n = len(merges) + 1
    kept = max(n - k, int(np.count_nonzero(merges[:, 2] == 0)))
    children, parents = merges[:kept, :2].astype(np.int64).ravel(), n + np.arange(kept).repeat(2)
    forest = coo_array((np.ones(2 * kept), (children, parents)), shape=(n + kept, n + kept))
    return connected_components(forest, directed=False)[1][:n]


class Agglomerative(Partitioning):
    """After `fit`, `linkage_` is the hierarchy, and its leaves are the documents or rows in `clustered_`."""

    max_points = 4000  # Their distances take 190 MB.

    def __init__(
        self,
        senses: int | None = None,
        link: Link = "group-average",
        max_senses: int = MAX_SENSES,
        max_overlap: float = MAX_OVERLAP,
        random_state: int = 0,
    ) -> None:
        self.senses = senses
        self.link = link
        self.max_senses = max_senses
        self.max_overlap = max_overlap
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        check_link("link", self.link)

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        self.linkage_ = build_hierarchy(points.vectors, self.link)
        return (cut_hierarchy(self.linkage_, k) for k in counts)

    def cut(self, senses: int) -> np.ndarray:
        """Like `labels_`, at a finer or coarser level of the same hierarchy."""
        if senses < 1:
            raise InputError(f"senses must be at least 1, not {senses}")
        return by_size(cut_hierarchy(self.linkage_, senses)[self._stand_ins])[self._discourse]
