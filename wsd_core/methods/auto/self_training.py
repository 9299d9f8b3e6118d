"""Let the unlabelled discourses sharpen what a random sample of labels says."""

import numpy as np

from wsd_core.methods.auto.similarity import RIDGE, Similarity, one_hot
from wsd_core.models.classifier import softmax

ROUNDS, SHARPNESS = 8, 4.8
HALF_TRUST = 25  # labels; with this many, their shares count as much as the clusters'


def _ridge_scores(similarity: Similarity, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Scores from these rows alone; each of them is scored by the others."""
    columns = similarity.total[:, rows] + 1
    inverse = np.linalg.inv(columns[rows] + RIDGE * np.eye(len(rows), dtype=np.float32))
    scores = columns @ (dual := inverse @ targets)
    scores[rows] = targets - dual / inverse.diagonal()[:, None]
    return scores


def looks_random(similarity: Similarity, anchors: np.ndarray, labelled: np.ndarray) -> bool:
    """Do the labelled discourses resemble the rest? Ten labels for each sense of a skewed term don't."""
    if labelled.all() or len(np.unique(anchors[labelled])) < 2:
        return False
    senses = one_hot(np.unique(anchors[labelled], return_inverse=True)[1], len(np.unique(anchors[labelled])))
    # Each discourse's closeness to each sense's other labelled discourses, over and above the other senses'.
    columns = similarity.total[:, labelled]
    columns[labelled, np.arange(len(senses))] = 0
    others = np.tile(senses.sum(axis=0), (len(anchors), 1))
    others[labelled] -= senses
    closeness = (columns @ senses / np.maximum(others, 1))[:, senses.sum(axis=0) > 1]
    closeness -= columns.sum(axis=1, keepdims=True) / (len(senses) - labelled[:, None])
    shift = closeness[labelled].mean(axis=0) - closeness[~labelled].mean(axis=0)
    noise = closeness.std(axis=0) * np.sqrt(1 / len(senses) + 1 / np.count_nonzero(~labelled))
    return bool((np.abs(shift) <= 3 * noise).all())


def _with_shares(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Probabilities whose mean is `shares`, which keeps self-training from feeding the largest sense."""
    bias = np.zeros(len(shares), np.float32)
    for _ in range(20):
        bias += np.log(shares / (softmax(scores + bias).mean(axis=0) + 1e-9))
    return softmax(scores + bias)


def self_train(
    similarity: Similarity, clusters: np.ndarray, anchored: np.ndarray, sampled: np.ndarray
) -> np.ndarray:
    """Soft memberships, starting halfway between the clusters and what the anchored discourses alone predict.

    `sampled` marks the labelled discourses whose shares can be believed.
    """
    members = one_hot(clusters, clusters.max() + 1)
    scores = _ridge_scores(similarity, np.flatnonzero(anchored), members[anchored])
    predicted = one_hot(scores.argmax(axis=1), members.shape[1])
    guessed = members.mean(axis=0) if sampled.any() else (members + predicted).mean(axis=0) / 2
    counts, trust = (
        members[sampled].sum(axis=0) + 0.5,
        sampled.sum() ** 2 / (sampled.sum() ** 2 + HALF_TRUST**2),
    )
    shares = trust * counts / counts.sum() + (1 - trust) * guessed
    scores -= scores.mean(axis=0)
    beliefs = (members + _with_shares(4 * scores / (scores.std() + 1e-6), shares)) / 2
    for _ in range(ROUNDS):
        scores = similarity.influence @ np.where(anchored[:, None], members, beliefs)
        margin = np.diff(np.sort(scores, axis=1)[:, -2:]).mean()
        beliefs = _with_shares(SHARPNESS * scores / max(margin, 0.05), shares)
    return np.where(anchored[:, None], members, beliefs)
