"""Cut the tree into senses."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.features.words import bag_of_words, used_columns
from wsd_core.methods.clustering import Clustering, by_size
from wsd_core.methods.sensational.backbone import count_slots, find_backbone
from wsd_core.methods.sensational.graph import (
    DISTANCES,
    Distance,
    Edges,
    inverted_index,
    pruned_edges,
    spanning_forest,
)
from wsd_core.sampling import lowest_ranks

OUTLIER = -1
OUTLIER_WORDS = 5


def core_tree(forest: Edges, n_nodes: int, threshold: float) -> tuple[Edges, np.ndarray]:
    """One tree over the components of at least T nodes, and which nodes it holds.

    No word of the index joins two components, so the margin between them counts as infinite.
    """
    component = by_size(connected_components(forest.adjacency(n_nodes))[1])
    n_core = max(1, int(np.count_nonzero(np.bincount(component) >= max(threshold, 2))))
    heads = np.unique(component, return_index=True)[1][:n_core]
    inside = forest.take(component[forest.first] < n_core)
    bridges = Edges(heads[:-1], heads[1:], np.full(n_core - 1, np.inf))
    return Edges(*map(np.concatenate, zip(inside, bridges, strict=True))), component < n_core


def attach_outliers(bags: csr_array, clusters: np.ndarray, distance: Distance, limit: int) -> np.ndarray:
    """Give each outlier the cluster of its closest core document; with no word in common, the largest.

    Only `limit` documents for each of its rarest words are compared, which keeps this linear.
    """
    core, outliers = np.flatnonzero(clusters != OUTLIER), np.flatnonzero(clusters == OUTLIER)
    index = bags[core].tocsc()
    frequency = np.diff(index.indptr)
    outlier, word = bags[outliers].tocoo().coords
    outlier, word = outlier[frequency[word] > 0], word[frequency[word] > 0]
    rarest = lowest_ranks(outlier, frequency[word], OUTLIER_WORDS)
    pair, step = np.nonzero(np.arange(limit) < frequency[word[rarest], None])
    first = outliers[outlier[rarest][pair]]
    second = core[index.indices[index.indptr[word[rarest][pair]] + step]]
    closest = lowest_ranks(first, distance(bags, first, second), 1)
    attached = np.where(clusters == OUTLIER, np.bincount(clusters[core]).argmax(), clusters)
    attached[first[closest]] = clusters[second[closest]]
    return attached


class Sensational(Clustering):
    """Max-margin clustering: cut the heaviest edge on the backbone of the minimum spanning tree.

    `max_documents` is the paper's Max, and `threshold` its T, as a share of the nodes. `distance` is a
    name in `DISTANCES`, or a function like them. More than two senses come from repeated cuts, and
    fewer than asked when no edge is left to cut.

    After `fit`: `tree_` (between discourses), `backbone_` (of the whole tree), `cuts_` (rows of `tree_`)
    and `margin_` (the lightest edge cut).
    """

    def __init__(
        self,
        senses: int | None = None,
        max_documents: int = 20,
        threshold: float = 0.1,
        cut: Literal["backbone", "heaviest"] = "backbone",
        distance: Literal["equation-1", "cosine"] | Distance = "equation-1",
        random_state: int = 0,
    ) -> None:
        self.senses = senses
        self.max_documents = max_documents
        self.threshold = threshold
        self.cut = cut
        self.distance = distance
        self.random_state = random_state

    def check_settings(self) -> None:
        if self.max_documents < 2:
            raise InputError(f"max_documents must be at least 2, not {self.max_documents}")
        if not 0 <= self.threshold <= 0.5:
            raise InputError(f"threshold is a share of the documents from 0 to 0.5, not {self.threshold}")

    def cluster(self, contexts: Contexts) -> np.ndarray:
        return self.cluster_bags(used_columns(bag_of_words(contexts))[0])

    def cluster_bags(self, bags: csr_array) -> np.ndarray:
        n_nodes = bags.shape[0]
        distance = DISTANCES[self.distance] if isinstance(self.distance, str) else self.distance
        edges = pruned_edges(bags, inverted_index(bags, self.max_documents), distance)
        self.tree_, in_core = core_tree(spanning_forest(edges, n_nodes), n_nodes, self.threshold * n_nodes)
        self.cuts_ = self._repeated_cuts(bags, root=int(in_core.argmax()))
        self.margin_ = float(self.tree_.weight[self.cuts_].min()) if self.cuts_ else None
        parts = connected_components(self._uncut(self.cuts_, n_nodes))[1]
        return attach_outliers(bags, np.where(in_core, parts, OUTLIER), distance, self.max_documents)

    def _uncut(self, cuts: list[int], n_nodes: int) -> csr_array:
        adjacency = self.tree_.adjacency(n_nodes)
        adjacency.data[np.isin(adjacency.data - 1, cuts)] = 0
        adjacency.eliminate_zeros()
        return adjacency

    def _repeated_cuts(self, bags: csr_array, root: int) -> list[int]:
        """Cut whichever part has the heaviest edge on offer, until there are enough senses."""
        tree, rng = self.tree_, np.random.default_rng(self.random_state)
        # Identical documents are one sense, however heavy the edge between them.
        separable = np.diff((bags[tree.first] != bags[tree.second]).indptr) > 0
        cuts: list[int] = []
        offers: list[int] = []
        roots = [root]
        self.backbone_: list[int] = []
        while len(cuts) + 1 < (self.senses or 2):
            adjacency = self._uncut(cuts, bags.shape[0])
            for part in roots:
                edges = self._cuttable_edges(adjacency, part, rng)
                edges = edges[separable[edges]]
                offers += edges[np.argsort(tree.weight[edges], kind="stable")[-1:]].tolist()
            if not offers:
                break
            cuts.append(offers.pop(int(tree.weight[offers].argmax())))
            roots = [tree.first[cuts[-1]], tree.second[cuts[-1]]]
        return cuts

    def _cuttable_edges(self, adjacency: csr_array, root: int, rng: np.random.Generator) -> np.ndarray:
        slots = count_slots(adjacency, root)
        if self.cut == "heaviest":
            return np.unique(adjacency[slots.nodes].data) - 1
        backbone = find_backbone(adjacency, slots, self.threshold * len(slots.nodes), rng)
        self.backbone_ = self.backbone_ or backbone
        return adjacency[backbone[:-1], backbone[1:]] - 1 if backbone[1:] else np.zeros(0, np.int64)
