"""Learn a decision list from partly labelled examples: rows of a 0/1 matrix, with -1 for no label."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsd_core.models.decision_list import Rules
from wsd_core.sampling import lowest_ranks

SMOOTHING = 0.1
CAUTIOUS_LIMITS = range(5, 2501, 5)  # rules for each label, round by round


class Examples(NamedTuple):
    features: csr_array
    weights: np.ndarray  # how much each example counts
    n_labels: int


class Criteria(NamedTuple):
    """What a rule needs to join the list. The defaults are Collins and Singer's."""

    threshold: float = 0.95  # on its unsmoothed precision
    min_count: float = 0
    balance: float = 0  # 1 weighs all labels alike, which keeps the commonest from taking the neutral words


def count(examples: Examples, labels: np.ndarray, balance: float = 0) -> np.ndarray:
    """count(x, y), as (features, labels)."""
    members = (labels[:, None] == np.arange(examples.n_labels)) * examples.weights[:, None]
    sizes = members.sum(axis=0) + 1
    return examples.features.T @ (members * (sizes.mean() / sizes) ** balance)


def induce(counts: np.ndarray, threshold: float = 0, min_count: float = 0, limit: int | None = None) -> Rules:
    """The rules that qualify; with `limit`, that many of each label's commonest.

    A rule's strength is (count(x, y) + 0.1) / (count(x) + 0.1k).
    """
    by_label = np.ascontiguousarray(counts.T)  # NumPy is slow along a short last axis.
    totals, best = by_label.sum(axis=0), by_label.max(axis=0)
    feature = np.flatnonzero((best > threshold * totals) & (totals >= min_count))
    strength = (best[feature] + SMOOTHING) / (totals[feature] + SMOOTHING * counts.shape[1])
    rules = Rules(feature, counts[feature].argmax(axis=1), strength)
    if limit is not None:
        rules = rules.take(lowest_ranks(rules.label, -best[feature], limit))
    return rules.take(np.lexsort((rules.feature, -rules.strength)))


def learn_rules(examples: Examples, labels: np.ndarray, criteria: Criteria, limit: int | None) -> Rules:
    return induce(count(examples, labels, criteria.balance), criteria.threshold, criteria.min_count, limit)


def keep_seeds(seeds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.where(seeds >= 0, seeds, labels)


class Progress:
    """Tells when more rounds can bring nothing new: no list is cut short, and the labels have come before."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def is_over(self, labels: np.ndarray, lists: list[Rules], limit: int | None) -> bool:
        if any(limit in np.bincount(rules.label).tolist() for rules in lists):
            self._seen.clear()
            return False
        before = len(self._seen)
        self._seen.add(hash(labels.tobytes()))
        return len(self._seen) == before
