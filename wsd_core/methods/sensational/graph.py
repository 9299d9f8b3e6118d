"""From bags of words to the minimum spanning tree (the paper's Figure 1).

A graph is an `Edges`: each undirected edge once, between rows of the bags. It may be disconnected.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import coo_array, csc_array, csr_array, triu
from scipy.sparse.csgraph import minimum_spanning_tree

# Takes the bags and two arrays of rows, and gives the distance of each pair.
Distance = Callable[[csr_array, np.ndarray, np.ndarray], np.ndarray]


class Edges(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    weight: np.ndarray

    def take(self, rows: np.ndarray) -> "Edges":
        return Edges(*[column[rows] for column in self])

    def adjacency(self, n_nodes: int) -> csr_array:
        """Symmetric. Each entry is its edge's row plus 1."""
        ends = np.r_[self.first, self.second], np.r_[self.second, self.first]
        return csr_array((np.tile(np.arange(1, len(self.first) + 1), 2), ends), shape=(n_nodes, n_nodes))


@njit(cache=True)
def _overlaps(
    counts: np.ndarray,
    words: np.ndarray,
    indptr: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    dot: bool,
) -> np.ndarray:
    """Sums of minima, or of products. Quickest when pairs with the same `first` are together."""
    overlaps = np.zeros(len(first))
    spread = np.zeros(words.max() + 1 if len(words) else 0, np.float32)
    for pair in range(len(first)):
        row = first[pair]
        if pair == 0 or row != first[pair - 1]:
            for at in range(indptr[row], indptr[row + 1]):
                spread[words[at]] = counts[at]
        total = np.float32(0)
        for at in range(indptr[second[pair]], indptr[second[pair] + 1]):
            other = spread[np.uint32(words[at])]
            total += counts[at] * other if dot else min(counts[at], other)
        overlaps[pair] = total
        if pair + 1 == len(first) or row != first[pair + 1]:
            for at in range(indptr[row], indptr[row + 1]):
                spread[words[at]] = 0
    return overlaps


def _overlap(bags: csr_array, first: np.ndarray, second: np.ndarray, dot: bool = False) -> np.ndarray:
    return _overlaps(
        bags.data, bags.indices, bags.indptr, first.astype(np.int64), second.astype(np.int64), dot
    )


def equation_1(bags: csr_array, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 1: sum(v1 + v2) / sum(min(v1, v2)), for pairs that share a word."""
    lengths = bags.sum(axis=1, dtype=np.float64)
    return (lengths[first] + lengths[second]) / _overlap(bags, first, second)


def cosine(bags: csr_array, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    norms = np.sqrt((bags**2).sum(axis=1, dtype=np.float64))
    return 1 - _overlap(bags, first, second, dot=True) / (norms[first] * norms[second])


DISTANCES: dict[str, Distance] = {"equation-1": equation_1, "cosine": cosine}


def inverted_index(bags: csr_array, max_documents: int) -> csc_array:
    """The documents of each word, for the words in at most Max of them."""
    index = bags.astype(bool).tocsc()
    return index[:, np.diff(index.indptr) <= max_documents]


def pruned_edges(bags: csr_array, index: csc_array, distance: Distance) -> Edges:
    """Join the documents that share a word of the index, and weigh each edge by all their words."""
    first, second = triu(index.tocsr() @ index.T, k=1).coords
    return Edges(first, second, distance(bags, first, second))


def spanning_forest(edges: Edges, n_nodes: int) -> Edges:
    """A minimum spanning tree of each component, lightest edge first."""
    # Ranks stand in for weights: SciPy takes a weight of 0 for a missing edge, and ties stay repeatable.
    order = np.argsort(edges.weight, kind="stable")
    ranks = np.arange(1.0, len(order) + 1)
    graph = coo_array((ranks, (edges.first[order], edges.second[order])), shape=(n_nodes, n_nodes))
    return edges.take(order[np.sort(minimum_spanning_tree(graph).data).astype(np.int64) - 1])
