"""Word vectors by latent semantic analysis of a bounded sample of the corpus."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from wsd_core.features.contexts import Documents
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.features.words import document_words
from wsd_core.text.buffers import Texts

MAX_DOCUMENTS = 40_000
MAX_STEMS = 30_000
DIMENSIONS = 128


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.sqrt(np.einsum("ij,ij->i", matrix, matrix) + np.float32(1e-12))[:, None]


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the columns' span, strongest direction first. Far quicker than QR."""
    strengths, directions = eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(strengths > max(strengths[-1] * 1e-6, 1e-12))[::-1]
    return columns @ (directions[:, kept] / np.sqrt(strengths[kept])).astype(np.float32)


def right_singular_vectors(matrix: csr_array, dimensions: int, rounds: int = 3, seed: int = 0) -> np.ndarray:
    """At most `dimensions` of the leading ones, as columns, by randomised subspace iteration."""
    if matrix.nnz == 0:
        return np.zeros((matrix.shape[1], 0), np.float32)
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], dimensions + 16), np.float32)
    for _ in range(rounds):
        basis = _orthonormal(matrix.T @ (matrix @ basis))
    return np.ascontiguousarray(basis[:, :dimensions])


def with_vectors(vocabulary: Vocabulary, sample: Texts, seed: int = 0) -> Vocabulary:
    """The vocabulary with vectors learnt from `sample`, for the stems that several documents share."""
    n_stems = min(MAX_STEMS, int(np.count_nonzero(vocabulary.stem_documents > 1)))
    matrix = document_words(Documents(sample, vocabulary))[:, :n_stems]
    vectors = right_singular_vectors(matrix, min(DIMENSIONS, 2 + len(sample) // 10), seed=seed)
    mean = unit_rows(matrix @ vectors).sum(axis=0) / max(len(sample), 1)
    return replace(vocabulary, vectors=vectors, mean_vector=mean)


def topics(words: csr_array, vocabulary: Vocabulary) -> np.ndarray:
    """Rows of stems as unit vectors, centred so that two random documents have a cosine near 0."""
    projected = words[:, : len(vocabulary.vectors)] @ vocabulary.vectors
    return unit_rows(unit_rows(projected) - vocabulary.mean_vector)
