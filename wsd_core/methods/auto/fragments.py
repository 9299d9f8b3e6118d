"""Split discourses into more clusters than there are senses, so that each is nearly pure."""

import numpy as np

from wsd_core.features.vectors import orthonormal, unit_rows
from wsd_core.methods.auto.similarity import one_hot


def _spectral_embedding(similarity: np.ndarray, dimensions: int, rng: np.random.Generator) -> np.ndarray:
    """Degree-regularised, so that a few outliers can't claim an eigenvector."""
    graph = np.maximum(similarity, 0)
    graph.flat[:: len(graph) + 1] = 0
    degree = graph.sum(axis=1, keepdims=True)
    scale = 1 / np.sqrt(degree + degree.mean() / 2 + 1e-6)
    basis = rng.standard_normal((len(graph), dimensions + 4), np.float32)
    for _ in range(5):
        basis = orthonormal(scale * (graph @ (scale * basis)) + 0.03 * basis)
    return unit_rows(basis[:, :dimensions])


def _k_means(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """On the sphere, from spread-out seeds. scikit-learn's would take longer to start than this to finish."""
    centres, distance = [], np.ones(len(points))
    for _ in range(k):
        odds = np.cumsum(distance**2 + 1e-12)
        tried = points[np.searchsorted(odds, rng.random(4) * odds[-1])]
        distances = np.minimum(distance, 1 - tried @ points.T)
        best = distances.sum(axis=1).argmin()
        centres.append(tried[best])
        distance = distances[best]
    clusters = (points @ np.array(centres).T).argmax(axis=1)
    for _ in range(6):
        clusters = (points @ unit_rows(one_hot(clusters, k).T @ points).T).argmax(axis=1)
    return clusters


def centroid_cosines(similarity: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each discourse's cosine with each cluster's centroid, leaving it out of its own."""
    members, rows = one_hot(clusters, clusters.max() + 1), np.arange(len(clusters))
    products, itself = similarity @ members, similarity.diagonal()
    squares, own = (members * products).sum(axis=0), products[rows, clusters]
    cosines = products / np.sqrt(squares + 1e-9)
    cosines[rows, clusters] = (own - itself) / np.sqrt(np.maximum(squares[clusters] - 2 * own + itself, 1e-3))
    return cosines


def find_fragments(
    similarity: np.ndarray, anchors: np.ndarray, n_clusters: int, rng: np.random.Generator
) -> np.ndarray:
    """A fragment for each discourse. An anchor (not -1) is a fragment, which no other discourse joins."""
    anchored, n_anchors = anchors >= 0, anchors.max() + 1
    clusters = _k_means(_spectral_embedding(similarity, n_clusters, rng), n_clusters, rng)
    clusters = np.where(anchored, anchors, n_anchors + clusters)
    for _ in range(3):
        clusters = np.where(anchored, anchors, centroid_cosines(similarity, clusters).argmax(axis=1))
    fragments = anchors.copy()
    fragments[~anchored] = n_anchors + np.unique(clusters[~anchored], return_inverse=True)[1]
    return fragments
