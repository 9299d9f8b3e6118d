"""Are two clusters one sense? A small network decides, from signals that don't depend on the vocabulary.

Two topics of one sense differ in their words, but put the term in the same slots and shade into each other.
`training/same_sense.py` fits the network on pseudo-words.
"""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array

from wsd_core.features.vectors import unit_rows
from wsd_core.features.views import Views
from wsd_core.methods.auto.similarity import Similarity, gram, one_hot

NEAREST, N_VIEWS = 5, 5
Judge = Callable[[np.ndarray], np.ndarray]


class Evidence:
    """What is known of each pair of discourses, and of the corpus."""

    def __init__(
        self, views: Views, topic_slots: np.ndarray, anchored: np.ndarray, corpus_share: float
    ) -> None:
        self.similarity = similarity = Similarity.of(views)
        n, self.anchored = len(similarity), anchored
        beyond_topic = gram(unit_rows(views.slot - 1.3 * views.topics @ topic_slots))
        others = similarity.total.copy()
        others.flat[:: n + 1] = -1
        nearest = np.empty((n, min(NEAREST, n)), np.int32)
        for rank in range(nearest.shape[1]):
            nearest[:, rank] = others.argmax(axis=1)
            others[np.arange(n), nearest[:, rank]] = -1
        links = (
            np.full(nearest.size, 1 / NEAREST, np.float32),
            nearest.ravel(),
            np.arange(n + 1) * nearest.shape[1],
        )
        self.matrices = [
            *similarity.by_view,
            beyond_topic,
            similarity.influence,
            csr_array(links, shape=(n, n)),
        ]
        self.term_signals = np.array(
            [np.log(n), np.log1p(views.words.nnz / n), corpus_share, anchored.mean(), anchored.any()],
            np.float32,
        )


class Clusters:
    """Sums of the evidence over each pair of clusters. Merging two just adds their rows and columns."""

    def __init__(self, evidence: Evidence, clusters: np.ndarray) -> None:
        members = one_hot(clusters, k := clusters.max() + 1)
        adding = csr_array(members.T)  # several times quicker than the dense product
        self.of, self.term_signals = clusters, evidence.term_signals
        self.sums = np.stack([adding @ matrix @ members for matrix in evidence.matrices])
        for sums, matrix in zip(self.sums, evidence.matrices, strict=True):
            sums.flat[:: k + 1] -= matrix.diagonal() @ members
        self.sizes, self.anchored = members.sum(axis=0), evidence.anchored @ members

    def __len__(self) -> int:
        return len(self.sizes)

    def merge(self, kept: int, gone: int) -> None:
        """`kept` is the lower number; the clusters above `gone` move down."""
        target = np.arange(len(self)) - (np.arange(len(self)) > gone)
        target[gone] = kept
        members = one_hot(target, len(self) - 1)
        self.of, self.sums = target[self.of], members.T @ self.sums @ members
        self.sizes, self.anchored = self.sizes @ members, self.anchored @ members

    def signals(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """A row for each pair. It starts with their likeness in each view: 1 for a random split."""
        sizes, n = self.sizes, self.sizes.sum()
        swap = sizes[one] < sizes[other]
        big, small = np.where(swap, other, one), np.where(swap, one, other)
        means = self.sums[:N_VIEWS] / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
        within = np.maximum(means.diagonal(axis1=1, axis2=2), 0) + 0.003
        likeness = np.clip(means / np.sqrt(within[:, :, None] * within[:, None]), -1, 2)
        overall = self.sums[:N_VIEWS].sum(axis=(1, 2)) / max(n * (n - 1), 1)
        flow = self.sums[N_VIEWS:] / sizes[:, None]
        by_view = [
            likeness[:, big, small],
            np.cbrt(means[:, big, small]),
            *np.cbrt([within[:, big], within[:, small]]),
        ]
        by_flow = [np.cbrt(flow[:, start, end]) for start in (big, small) for end in (big, small)]
        by_size = [
            [np.log(sizes[c]), np.sqrt(sizes[c] / n), np.sqrt(self.anchored[c] / sizes[c])]
            for c in (big, small)
        ]
        shared = np.r_[self.term_signals, np.cbrt(overall), np.log(len(self))][:, None].repeat(
            len(one), axis=1
        )
        return np.concatenate([*by_view, *by_flow, *by_size, shared], dtype=np.float32).T


def unrelated(signals: np.ndarray) -> np.ndarray:
    """Two tight clusters with no words or topic in common: too rare in abstracts for the network to learn."""
    likeness, tightness = signals[:, :3], signals[:, [2 * N_VIEWS, 3 * N_VIEWS]]
    return (likeness.max(axis=1) < 0.08) & (tightness.min(axis=1) > 0.5)


def network(layers: list[tuple[np.ndarray, np.ndarray]]) -> Judge:
    """The log odds of "one sense", from each layer's weights and biases."""

    def judge(signals: np.ndarray) -> np.ndarray:
        for weights, biases in layers[:-1]:
            signals = np.maximum(signals @ weights + biases, 0)
        return (signals @ layers[-1][0] + layers[-1][1])[:, 0]

    return judge


@cache
def trained_judge() -> Judge:
    layers = json.loads(files(__package__).joinpath("same_sense.json").read_text())
    return network(
        [(np.array(weights, np.float32), np.array(biases, np.float32)) for weights, biases in layers]
    )
