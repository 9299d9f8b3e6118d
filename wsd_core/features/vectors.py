"""Word vectors from a bounded sample of the corpus, of two kinds.

Topic vectors come from latent semantic analysis. Neighbour vectors describe a slot: summed over the words
around a mention, they point towards the words that could stand in its place.
"""

from dataclasses import replace

import numpy as np
from numba import njit
from scipy.linalg import eigh
from scipy.sparse import csr_array, diags_array, hstack

from wsd_core.features.contexts import Documents
from wsd_core.features.vocabulary import EDGE, UNKNOWN, Vocabulary
from wsd_core.features.words import document_words
from wsd_core.text.buffers import Texts

MAX_DOCUMENTS = 40_000
MAX_STEMS = 30_000
DIMENSIONS = 128
NEIGHBOUR_WORDS = 8_000
NEIGHBOUR_POSITIONS = np.array([-1, 1, -2, 2, -3, 3])
POSITION_WEIGHTS = np.array([1, 1, 0.7, 0.7, 0.4, 0.4], np.float32)
SLOT_SAMPLE = 15_000


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.sqrt(np.einsum("ij,ij->i", matrix, matrix) + np.float32(1e-12))[:, None]


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the columns' span, strongest direction first. Far quicker than QR."""
    strengths, directions = eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(strengths > max(strengths[-1] * 1e-6, 1e-12))[::-1]
    return columns @ (directions[:, kept] / np.sqrt(strengths[kept])).astype(np.float32)


@njit(cache=True, fastmath=True)
def _there_and_back(
    values: np.ndarray, columns: np.ndarray, indptr: np.ndarray, basis: np.ndarray
) -> np.ndarray:
    """`matrix.T @ (matrix @ basis)`, in one pass over the matrix."""
    product, own = np.zeros(basis.shape, np.float32), np.empty(basis.shape[1], np.float32)
    for row in range(len(indptr) - 1):
        own[:] = 0
        for at in range(indptr[row], indptr[row + 1]):
            value, column = values[at], np.uint32(columns[at])
            for dimension in range(len(own)):
                own[dimension] += value * basis[column, dimension]
        for at in range(indptr[row], indptr[row + 1]):
            value, column = values[at], np.uint32(columns[at])
            for dimension in range(len(own)):
                product[column, dimension] += value * own[dimension]
    return product


def right_singular_vectors(matrix: csr_array, dimensions: int, rounds: int = 3, seed: int = 0) -> np.ndarray:
    """At most `dimensions` of the leading ones, as columns, by randomised subspace iteration."""
    if matrix.nnz == 0:
        return np.zeros((matrix.shape[1], 0), np.float32)
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], dimensions + 16), np.float32)
    matrix = csr_array(matrix, dtype=np.float32)
    for _ in range(rounds):
        basis = orthonormal(_there_and_back(matrix.data, matrix.indices, matrix.indptr, basis))
    return np.ascontiguousarray(basis[:, :dimensions])


def _neighbour_vectors(
    words: np.ndarray, at: np.ndarray, shares: np.ndarray, dimensions: int, seed: int
) -> np.ndarray:
    """The SVD of the positive mutual information of the words `at` and those at each position by them."""
    n_words, targets, ones, blocks = len(shares), words[at], np.ones(len(at), np.float32), []
    totals = np.bincount(targets, minlength=n_words).astype(np.float32)
    for position in NEIGHBOUR_POSITIONS:
        block = csr_array((ones, (targets, words[at + position])), shape=(n_words, n_words))
        expected = totals.repeat(np.diff(block.indptr)) * shares[block.indices]
        block.data = np.maximum(np.log(block.data / (expected + 0.1)), 0)
        block.eliminate_zeros()
        blocks.append(block)
    matrix = hstack(blocks, format="csr")
    matrix = diags_array(1 / np.sqrt((matrix**2).sum(axis=1) + 5)) @ matrix
    # The first direction only says how common a word is.
    vectors = unit_rows(right_singular_vectors(matrix, dimensions + 1, seed=seed)[:, 1:])
    return vectors.reshape(len(blocks), n_words, vectors.shape[1])


def _with_slots(
    vocabulary: Vocabulary, documents: Documents, document_topics: np.ndarray, dimensions: int, seed: int
) -> Vocabulary:
    """Slots are centred and whitened, so that grammar, which varies most, doesn't drown out meaning."""
    n_words, reach = min(NEIGHBOUR_WORDS, len(vocabulary.words)), NEIGHBOUR_POSITIONS.max()
    offsets = documents.tokens.offsets
    words = np.insert(
        np.where(documents.words < n_words, documents.words, UNKNOWN), offsets.repeat(reach), EDGE
    )
    shares = (np.bincount(words, minlength=n_words) / len(words)).astype(np.float32)
    surprisal = np.abs(np.log(shares + np.float32(1e-6)))
    at = np.flatnonzero(vocabulary.stem[words] >= 0)
    vectors = _neighbour_vectors(words, at, shares, dimensions, seed)
    vectors *= POSITION_WEIGHTS[:, None, None] * np.sqrt(surprisal)[:, None]
    if vectors.size == 0:
        return replace(
            vocabulary,
            neighbour_vectors=vectors,
            surprisal=surprisal,
            topic_slots=np.zeros((document_topics.shape[1], 0), np.float32),
        )
    # The slots to learn from are those of the rarer content words, as ambiguous terms are.
    doc = np.searchsorted(offsets + reach * np.arange(len(offsets)), at, side="right") - 1
    at, doc = (column[:: 1 + len(at) // (4 * SLOT_SAMPLE)] for column in (at, doc))
    typical = np.argsort(-surprisal[words[at]], kind="stable")[: 1 + 2 * len(at) // 3]
    at, topic = at[typical], document_topics[doc[typical]]
    slots = np.zeros((len(at), vectors.shape[2]), np.float32)
    for block, position in zip(vectors, NEIGHBOUR_POSITIONS, strict=True):
        slots += block[words[at + position]]
    vectors[0] -= (mean := slots.mean(axis=0))
    slots -= mean
    variances, axes = eigh(slots.T @ slots / len(slots))
    whiten = (axes / np.sqrt(np.abs(variances) + 0.1 * variances.mean() + 1e-6)).astype(np.float32)
    ridge = 20 * np.eye(topic.shape[1], dtype=np.float32)
    topic_slots = np.linalg.solve(topic.T @ topic + ridge, topic.T @ unit_rows(slots @ whiten))
    return replace(
        vocabulary, neighbour_vectors=vectors @ whiten, surprisal=surprisal, topic_slots=topic_slots
    )


def with_vectors(vocabulary: Vocabulary, sample: Texts, seed: int = 0) -> Vocabulary:
    """The vocabulary with vectors learnt from `sample`, for the stems that several documents share."""
    n_stems = min(MAX_STEMS, int(np.count_nonzero(vocabulary.stem_documents > 1)))
    documents, dimensions = Documents(sample, vocabulary), min(DIMENSIONS, 2 + len(sample) // 10)
    matrix = document_words(documents)[:, :n_stems]
    vectors = right_singular_vectors(matrix, dimensions, seed=seed)
    mean = unit_rows(matrix @ vectors).sum(axis=0) / max(len(sample), 1)
    vocabulary = replace(vocabulary, vectors=vectors, mean_vector=mean)
    return _with_slots(vocabulary, documents, topics(matrix, vocabulary), dimensions, seed)


@njit(cache=True, fastmath=True)
def project(values: np.ndarray, columns: np.ndarray, indptr: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """A sparse product in which columns past the last vector count for nothing."""
    projected = np.zeros((len(indptr) - 1, vectors.shape[1]), np.float32)
    for row in range(len(projected)):
        for at in range(indptr[row], indptr[row + 1]):
            if columns[at] < len(vectors):
                value, column = values[at], np.uint32(columns[at])
                for dimension in range(vectors.shape[1]):
                    projected[row, dimension] += value * vectors[column, dimension]
    return projected


def topics(words: csr_array, vocabulary: Vocabulary) -> np.ndarray:
    """Rows of stems as unit vectors, centred so that two random documents have a cosine near 0."""
    projected = project(words.data, words.indices, words.indptr, vocabulary.vectors)
    has_topic = projected.any(axis=1, keepdims=True)
    return unit_rows(unit_rows(projected) - vocabulary.mean_vector * has_topic)
