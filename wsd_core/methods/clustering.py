"""The base of methods that cluster documents: it turns their clusters into a model for unseen text."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wsd_core.features.contexts import Contexts
from wsd_core.features.words import used_columns, weighted_words
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.calibration import calibrate
from wsd_core.models.classifier import softmax
from wsd_core.models.linear import Linear, prune


def by_size(clusters: np.ndarray) -> np.ndarray:
    """The same clusters, numbered from the largest down with no gaps."""
    _, first, dense, sizes = np.unique(clusters, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[dense]


def centroid_classifier(words: csr_array, clusters: np.ndarray) -> tuple[Linear, np.ndarray]:
    """A calibrated nearest-centroid classifier, and its leave-one-out probabilities."""
    k, rows = clusters.max() + 1, np.arange(len(clusters))
    if k == 1:
        return Linear.constant(np.ones(1)), np.ones((len(clusters), 1))
    words, columns = used_columns(words)
    sums = words.T @ np.eye(k, dtype=np.float32)[clusters]
    squares, products = (sums**2).sum(axis=0), words @ sums
    own, itself = products[rows, clusters], (words**2).sum(axis=1)
    scores = products / np.sqrt(squares + 1e-9)
    scores[rows, clusters] = (own - itself) / np.sqrt(np.maximum(squares[clusters] - 2 * own + itself, 1e-4))
    scale, bias = calibrate(scores, clusters)
    pruned = prune(columns, scale * sums / np.sqrt(squares + 1e-9), usage=np.sqrt(sums.sum(axis=1)))
    return Linear("weighted words", *pruned, bias.astype(np.float32)), softmax(scale * scores + bias)


class Clustering(Method):
    """One sense per discourse: a subclass clusters documents, and their mentions follow."""

    def cluster(self, contexts: Contexts) -> np.ndarray:
        """A cluster number for each discourse."""
        raise NotImplementedError

    def fit(self, contexts: Contexts, y: Supervision | None = None) -> Self:
        self.check_settings()
        clusters = by_size(self.cluster(contexts))
        self.classifier_, held_out = centroid_classifier(weighted_words(contexts), clusters)
        self.labels_ = clusters[contexts.discourse]
        self.confidence_ = held_out[contexts.discourse, self.labels_]
        return self
