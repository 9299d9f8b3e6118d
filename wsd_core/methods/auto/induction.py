"""From fragments to senses: merge what is one sense, then let each discourse choose again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from wsd_core.methods.auto.fragments import find_fragments
from wsd_core.methods.auto.same_sense import Clusters, Evidence, Judge, unrelated
from wsd_core.methods.auto.similarity import Similarity, one_hot

MAX_FRAGMENTS, FRAGMENT_SIZE = 24, 8
# Adjacent words would split a sense by its collocations.
FRAGMENT_WEIGHTS = np.array([1, 0, 0.3, 0.3], np.float32)
# Clusters merge above these log odds of "one sense". A wrong split costs more than a wrong merge.
THRESHOLD = -0.8
# A cluster with this many times its anchors keeps their name only above these log odds.
OUTGROWN, NAMING_THRESHOLD = 4, 2.0
FEW_DOCUMENTS = 150  # With fewer and no anchor, the threshold rises towards 0: such terms lose senses.
MIN_SENSE = 4  # documents, for a sense that nothing defines


def reassign(similarity: Similarity, clusters: np.ndarray, fixed: np.ndarray, rounds: int) -> np.ndarray:
    """Move each free discourse to the cluster that ridge regression predicts for it from the others."""
    for _ in range(rounds):
        members = one_hot(clusters, clusters.max() + 1)
        scores, sizes = similarity.influence @ members, members.sum(axis=0)
        # Regression shrinks a small cluster's scores: measure them against its own members'.
        typical = (scores * members).sum(axis=0) / np.maximum(sizes, 1)
        moved = np.where(fixed, clusters, (scores / np.maximum(typical, 0.15) ** 0.75).argmax(axis=1))
        if (moved == clusters).all():
            break
        clusters = moved
    return np.unique(clusters, return_inverse=True)[1]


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
    threshold: float = THRESHOLD
    watch: Callable[[Clusters, np.ndarray, np.ndarray], None] | None = None  # sees every pair that is judged

    def run(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each discourse's cluster, and the chance that a wrong merge or split has misplaced it."""
        self._doubt = np.zeros(len(self.anchors), np.float32)
        evidence, similarity, anchored = self.evidence, self.evidence.similarity, self.anchors >= 0
        n_fragments = max(
            min(MAX_FRAGMENTS, 2 + int((~anchored).sum()) // FRAGMENT_SIZE), 2 * (self.senses or 0)
        )
        fragments = find_fragments(
            similarity.weighted(FRAGMENT_WEIGHTS), self.anchors, min(n_fragments, len(anchored)), rng
        )
        clusters = Clusters(evidence, fragments)
        # Merging stops short at first: the closest calls are better made on clusters that have settled.
        settled = False
        for threshold, spare in (
            (THRESHOLD + 2, 3),
            (THRESHOLD + 1, 1),
            (self.threshold, 0),
            (self.threshold, 0),
        ):
            before = len(clusters)
            self._merge(clusters, threshold, spare)
            if settled and len(clusters) == before:
                continue
            # With nothing fixed, clusters drift if the discourses go on choosing.
            moved, settled = reassign(similarity, clusters.of, anchored, 6 if anchored.any() else 1), True
            if moved.max() + 1 >= min(self.senses or 0, len(clusters)) and (moved != clusters.of).any():
                clusters = Clusters(evidence, moved)
        if not self.senses and self.threshold == THRESHOLD:
            clusters = self._release_strangers(clusters)
        return clusters.of, np.maximum(self._doubt, self._split_doubt(clusters)[clusters.of])

    def _release_strangers(self, clusters: Clusters) -> Clusters:
        """A few anchors can collect a large cluster step by step: part them if the two are unlike."""
        outgrown = np.flatnonzero((clusters.anchored > 0) & (clusters.sizes > OUTGROWN * clusters.anchored))
        if len(outgrown) == 0:
            return clusters
        free = (self.anchors < 0) & np.isin(clusters.of, outgrown)
        apart = np.where(free, len(clusters) + np.searchsorted(outgrown, clusters.of), clusters.of)
        split = Clusters(self.evidence, apart)
        odds = self._odds(split, outgrown, len(clusters) + np.arange(len(outgrown)))
        strangers = np.isin(clusters.of, outgrown[odds < NAMING_THRESHOLD])
        if not strangers.any():
            return clusters
        released = np.unique(np.where(strangers, apart, clusters.of), return_inverse=True)[1]
        return Clusters(
            self.evidence, reassign(self.evidence.similarity, released, self.anchors >= 0, rounds=1)
        )

    def _split_doubt(self, clusters: Clusters) -> np.ndarray:
        """For each cluster that nothing anchors, the chance that it is only a part of a larger one."""
        doubt = np.zeros(len(clusters))
        if len(clusters) > 1 and not self.senses:
            one, other = np.triu_indices(len(clusters), 1)
            smaller = np.where(clusters.sizes[one] < clusters.sizes[other], one, other)
            np.maximum.at(doubt, smaller, expit(self._odds(clusters, one, other)))
        return doubt * (clusters.anchored == 0)

    def _odds(self, clusters: Clusters, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        if self.watch:
            self.watch(clusters, one, other)
        odds = self.judge(signals := clusters.signals(one, other))
        if len(self.synonymy) == 0:
            odds += THRESHOLD * max(1 - len(self.anchors) / FEW_DOCUMENTS, 0)
        odds[unrelated(signals) & (np.minimum(clusters.sizes[one], clusters.sizes[other]) >= MIN_SENSE)] = -8
        if len(self.synonymy) > 1:
            # Each cluster speaks through its first anchor, which is its commonest.
            head = np.full(len(clusters), len(self.synonymy))
            np.minimum.at(head, clusters.of[self.anchors >= 0], self.anchors[self.anchors >= 0])
            odds += np.pad(self.synonymy, (0, 1))[head[one], head[other]]
        return odds

    def _merge(self, clusters: Clusters, threshold: float, spare: int) -> None:
        while len(clusters) > (self.senses + spare if self.senses else 1):
            one, other = np.triu_indices(len(clusters), 1)
            odds = self._odds(clusters, one, other)
            smaller = np.minimum(clusters.sizes[one], clusters.sizes[other])
            # Lowering the threshold is meant for clusters that nothing anchors.
            both_anchored = (clusters.anchored[one] > 0) & (clusters.anchored[other] > 0)
            odds += both_anchored * min(threshold - THRESHOLD, 0)
            if odds.max() > threshold:
                best = odds.argmax()
            elif self.senses and odds.max() > -np.inf:  # the merge that is expected to misplace the fewest
                best = np.where(odds > -np.inf, expit(-odds) * np.sqrt(smaller), np.inf).argmin()
            else:
                tiny = (clusters.sizes < MIN_SENSE) & (clusters.anchored == 0)
                if spare or not tiny.any():
                    break
                best = np.where(tiny[one] | tiny[other], odds, -np.inf).argmax()
            pair = one[best], other[best]
            joins = clusters.of == min(pair, key=lambda at: (clusters.anchored[at] > 0, clusters.sizes[at]))
            self._doubt[joins] = np.maximum(self._doubt[joins], expit(-odds[best]))
            clusters.merge(*pair)
