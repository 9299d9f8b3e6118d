"""A naive Bayes mixture, fitted by expectation maximisation in log space."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack
from scipy.special import logsumexp

from wsd_core.features.contexts import Contexts
from wsd_core.features.words import used_columns
from wsd_core.methods.base import Supervision
from wsd_core.methods.clustering import by_size
from wsd_core.methods.kmeans import k_means
from wsd_core.methods.partitioning import MAX_SENSES, Partitioning
from wsd_core.methods.points import Points

# An abstract's words are far from independent. Counted in full, they would leave no membership soft.
WORDS_A_DOCUMENT = 30
# Each sense is smoothed with this many average documents.
PRIOR_DOCUMENTS = 30
MAX_STEPS = 50
TOLERANCE = 1e-5  # in nats a word


@dataclass(frozen=True)
class Mixture:
    log_memberships: np.ndarray  # log P(sense | document): (documents, senses)
    # After each step, in nats a word. It includes the smoothing prior, as the sum that EM raises does.
    log_likelihoods: list[float]


def as_counts(features: csr_array) -> csr_array:
    """Fractional counts. A count can't be negative, so each sign of a feature is a word of its own."""
    counts = used_columns(hstack([features.maximum(0), (-features).maximum(0)], format="csr"))[0]
    return counts.astype(np.float64) * (WORDS_A_DOCUMENT * counts.shape[0] / float(counts.sum()))


def maximise(counts: csr_array, memberships: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The M-step: log P(sense), and log P(word | sense) as (words, senses). No sense can vanish."""
    senses, words = memberships.sum(axis=0) + 1, counts.T @ memberships + prior[:, None]
    return np.log(senses / senses.sum()), np.log(words / words.sum(axis=0))


def expect(counts: csr_array, log_senses: np.ndarray, log_words: np.ndarray) -> tuple[np.ndarray, float]:
    """The E-step: log P(sense | document), and the documents' log-likelihood."""
    joint = counts @ log_words + log_senses
    evidence = logsumexp(joint, axis=1, keepdims=True)
    return joint - evidence, float(evidence.sum())


def fit_mixture(counts: csr_array, memberships: np.ndarray) -> Mixture:
    totals = counts.sum(axis=0)
    prior, log_background = totals * PRIOR_DOCUMENTS / len(memberships), np.log(totals / totals.sum())
    history: list[float] = []
    for _ in range(MAX_STEPS):
        log_senses, log_words = maximise(counts, memberships, prior)
        log_memberships, likelihood = expect(counts, log_senses, log_words)
        # Measured from the prior's peak, so that mixtures of different sizes can be compared.
        penalty = (prior @ (log_background[:, None] - log_words) - log_senses - np.log(len(log_senses))).sum()
        history.append(float((likelihood - penalty) / totals.sum()))
        if len(history) > 1 and history[-1] - history[-2] < TOLERANCE:
            break
        memberships = np.exp(log_memberships)
    return Mixture(log_memberships, history)


class ExpectationMaximisation(Partitioning):
    """With no `senses`, it adds senses while each raises the log-likelihood by `min_gain` nats a word.

    After `fit`: `memberships_` (a row for each of `labels_`, a column for each sense) and `log_likelihoods_`.
    """

    def __init__(
        self,
        senses: int | None = None,
        restarts: int = 5,
        max_senses: int = MAX_SENSES,
        min_gain: float = 0.08,
        random_state: int = 0,
    ) -> None:
        self.senses = senses
        self.restarts = restarts
        self.max_senses = max_senses
        self.min_gain = min_gain
        self.random_state = random_state

    def fit(self, contexts: Contexts | ArrayLike, y: Supervision | None = None) -> Self:
        super().fit(contexts, y)
        logs = self._mixture.log_memberships[self._stand_ins]
        winners = logs.argmax(axis=1)
        # In the order of `labels_`, which has no number for a sense that won no document.
        logs = logs[:, winners[np.unique(by_size(winners), return_index=True)[1]]]
        self.memberships_ = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))[self._discourse]
        self.log_likelihoods_ = self._mixture.log_likelihoods
        return self

    def _choose(self, points: Points, counts: range) -> np.ndarray:
        if not points.vectors.any():
            self._mixture = Mixture(np.zeros((len(points), 1)), [])
            return np.zeros(len(points), np.int64)
        words = as_counts(points.features)
        mixtures = (self._best_mixture(words, points.vectors, k) for k in counts)
        self._mixture = next(mixtures)
        for larger in mixtures:
            if larger.log_likelihoods[-1] - self._mixture.log_likelihoods[-1] <= self.min_gain:
                break
            self._mixture = larger
        return self._mixture.log_memberships.argmax(axis=1)

    def _best_mixture(self, words: csr_array, vectors: np.ndarray, k: int) -> Mixture:
        """Each restart begins at a run of k-means: from random memberships, EM ends in poorer optima."""
        seeds = np.random.default_rng(self.random_state).integers(2**32, size=self.restarts)
        starts = np.unique([by_size(k_means(vectors, k, 1, int(seed))) for seed in seeds], axis=0)
        mixtures = (fit_mixture(words, np.eye(start.max() + 1)[start]) for start in starts)
        return max(mixtures, key=lambda mixture: mixture.log_likelihoods[-1])
