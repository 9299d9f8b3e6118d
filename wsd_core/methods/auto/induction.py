"""From fragments to senses: merge what is one sense, then let each discourse choose again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from wsd_core.methods.auto.fragments import find_fragments
from wsd_core.methods.auto.same_sense import Clusters, Evidence, Judge
from wsd_core.methods.auto.similarity import Similarity, one_hot

MAX_FRAGMENTS, FRAGMENT_SIZE = 24, 8
# Adjacent words would split a sense by its collocations.
FRAGMENT_WEIGHTS = np.array([1, 0, 0.3, 0.3], np.float32)
MIN_SENSE = 4  # documents, for a sense that nothing defines


def reassign(similarity: Similarity, clusters: np.ndarray, fixed: np.ndarray, rounds: int = 6) -> np.ndarray:
    """Move each free discourse to the cluster that ridge regression predicts for it from the others."""
    for _ in range(rounds):
        members = one_hot(clusters, clusters.max() + 1)
        scores, sizes = similarity.influence @ members, members.sum(axis=0)
        # Regression shrinks a small cluster's scores: measure them against its own members'.
        typical = (scores * members).sum(axis=0) / np.maximum(sizes, 1)
        moved = np.where(fixed, clusters, (scores / np.maximum(typical, 0.15) ** POWER).argmax(axis=1))
        if (moved == clusters).all():
            break
        clusters = moved
    return np.unique(clusters, return_inverse=True)[1]


POWER = 0.75
THRESHOLD = -0.8


@dataclass
class Induction:
    """`anchors` numbers the discourses whose sense is given, from 0 with no gaps, and is -1 for the rest.

    `synonymy` holds the log odds to add before two anchors are merged, which is -inf to forbid it.
    """

    evidence: Evidence
    anchors: np.ndarray
    synonymy: np.ndarray
    judge: Judge
    senses: int | None = None
    watch: Callable[[Clusters, np.ndarray, np.ndarray], None] | None = None  # sees every pair that is judged

    def run(self, rng: np.random.Generator) -> np.ndarray:
        evidence, similarity, anchored = self.evidence, self.evidence.similarity, self.anchors >= 0
        n_fragments = max(min(MAX_FRAGMENTS, 2 + int((~anchored).sum()) // FRAGMENT_SIZE), 2 * (self.senses or 0))
        clusters = find_fragments(similarity.weighted(FRAGMENT_WEIGHTS), self.anchors, min(n_fragments, len(anchored)), rng)
        # Merging stops short at first: the closest calls are better made on clusters that have settled.
        for threshold, spare in ((THRESHOLD + 2, 3), (THRESHOLD + 1, 1), (THRESHOLD, 0), (THRESHOLD, 0)):
            clusters = self._merge(Clusters(evidence, clusters), threshold, spare)
            moved = reassign(similarity, clusters, anchored)
            if moved.max() + 1 >= min(self.senses or 0, clusters.max() + 1):
                clusters = moved
        return clusters

    def _odds(self, clusters: Clusters, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        if self.watch:
            self.watch(clusters, one, other)
        odds = self.judge(clusters.signals(one, other))
        if len(self.synonymy) > 1:
            # Each cluster speaks through its first anchor, which is its commonest.
            head = np.full(len(clusters), len(self.synonymy))
            np.minimum.at(head, clusters.of[self.anchors >= 0], self.anchors[self.anchors >= 0])
            odds += np.pad(self.synonymy, (0, 1))[head[one], head[other]]
        return odds

    def _merge(self, clusters: Clusters, threshold: float, spare: int) -> np.ndarray:
        while len(clusters) > (self.senses + spare if self.senses else 1):
            one, other = np.triu_indices(len(clusters), 1)
            odds = self._odds(clusters, one, other)
            smaller = np.minimum(clusters.sizes[one], clusters.sizes[other])
            if odds.max() > threshold:
                best = odds.argmax()
            elif self.senses and odds.max() > -np.inf:  # the merge that is expected to misplace the fewest
                best = np.where(odds > -np.inf, expit(-odds) * np.sqrt(smaller), np.inf).argmin()
            else:
                tiny = (clusters.sizes < MIN_SENSE) & (clusters.anchored == 0)
                if spare or not tiny.any():
                    break
                best = np.where(tiny[one] | tiny[other], odds, -np.inf).argmax()
            clusters.merge(one[best], other[best])
        return clusters.of
