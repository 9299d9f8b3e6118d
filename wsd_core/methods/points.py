"""Documents, or plain vectors, as the points that the classic clustering methods work on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack, issparse
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import DIMENSIONS, right_singular_vectors, topics, unit_rows
from wsd_core.features.words import weighted_words

# Two documents' similarity is their words' cosine plus this much of their topics' cosine.
TOPIC_WEIGHT = 0.3
MAX_STEMS = 20_000


@dataclass(frozen=True)
class Points:
    """Three views, each with one row a point."""

    words: csr_array  # for plain vectors, their coordinates
    features: csr_array  # the words and the topics side by side
    vectors: np.ndarray  # dense and of unit length

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: np.ndarray) -> "Points":
        return Points(self.words[rows], self.features[rows], self.vectors[rows])


def directions(matrix: np.ndarray) -> np.ndarray:
    """Unit rows, rounded so that duplicates stay equal whatever order their sums were taken in."""
    return unit_rows(unit_rows(matrix.astype(np.float64)).round(4))


def _reduced(features: csr_array, dimensions: int, seed: int) -> np.ndarray:
    return directions(features @ right_singular_vectors(features, dimensions, rounds=4, seed=seed))


def document_points(contexts: Contexts, dimensions: int, seed: int) -> Points:
    """A point for each discourse. A word of one document alone makes none alike, so it is left out."""
    words = weighted_words(contexts)
    words.sort_indices()
    subjects = topics(words, contexts.vocabulary) * np.float32(TOPIC_WEIGHT**0.5)
    subjects[np.diff(words.indptr) == 0] = 0
    documents = np.bincount(words.indices, minlength=words.shape[1])
    commonest = np.argsort(-documents, kind="stable")[:MAX_STEMS]
    words = words[:, np.sort(commonest[documents[commonest] > 1])]
    features = hstack([words, csr_array(subjects)], format="csr")
    return Points(words, features, _reduced(features, dimensions, seed))


def checked_rows(vectors: ArrayLike) -> csr_array:
    """A dense or sparse matrix from the user, as unit rows."""
    try:
        return csr_array(normalize(check_array(vectors, accept_sparse="csr")), dtype=np.float32)
    except ValueError as error:
        raise InputError(f"vectors: {str(error).splitlines()[0].rstrip(':')}") from None


def plain_points(vectors: ArrayLike, seed: int) -> Points:
    rows = checked_rows(vectors)
    dense = _reduced(rows, DIMENSIONS, seed) if issparse(vectors) else directions(rows.toarray())
    return Points(rows, rows, dense)


def choose_points(vectors: np.ndarray, limit: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` rows to cluster, and for every row the position among them of its stand-in.

    A row that was left out follows its nearest. A row of zeros says nothing, and follows the most typical.
    """
    known = np.count_nonzero(vectors, axis=1) > 0
    if not known.any():
        return np.zeros(1, np.int64), np.zeros(len(vectors), np.int64)
    chosen = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(known))[:limit])
    stand_ins = np.full(len(vectors), (vectors[chosen] @ vectors.sum(axis=0)).argmax())
    stand_ins[chosen], known[chosen] = np.arange(len(chosen)), False
    if known.any():
        stand_ins[known] = pairwise_distances_argmin(vectors[known], vectors[chosen])
    return chosen, stand_ins


def cluster_sums(rows: csr_array, clusters: np.ndarray) -> csr_array:
    n = len(clusters)
    return csr_array((np.ones(n), (clusters, np.arange(n)))) @ rows
