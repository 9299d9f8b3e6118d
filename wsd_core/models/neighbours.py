"""The neighbours stored form: a projection, and a vote among the nearest labelled documents."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wsd_core.models.kernel_map import KernelMap


def vote_shares(similarity: np.ndarray, senses: np.ndarray, neighbours: int, sharpness: float) -> np.ndarray:
    """Each sense's share of the vote. A neighbour weighs its similarity to the power `sharpness`."""
    neighbours = min(neighbours, similarity.shape[1])
    nearest = np.argpartition(-similarity, neighbours - 1, axis=1)[:, :neighbours]
    closeness = np.maximum(np.take_along_axis(similarity, nearest, axis=1), 0) + 1e-12
    closeness /= closeness.max(axis=1, keepdims=True)
    weights = closeness**sharpness + 1e-4 * closeness  # The closer neighbours break a tie.
    votes = np.einsum("ij,ijk->ik", weights, np.eye(senses.max() + 1)[senses[nearest]])
    return votes / votes.sum(axis=1, keepdims=True)


@dataclass(eq=False)
class Neighbours(KernelMap):
    points: np.ndarray  # the labelled documents' coordinates, at unit length
    senses: np.ndarray  # of each point
    neighbours: int
    sharpness: float
    scale: float  # from shares of the vote to log odds

    def scores(self, words: csr_array) -> np.ndarray:
        similarity = self.outputs(words) @ self.points.T.astype(np.float32)
        scores = self.scale * vote_shares(similarity, self.senses, self.neighbours, self.sharpness)
        # Centring puts even a document with no words somewhere, and its neighbours there mean nothing.
        scores[np.diff(words.indptr) == 0] = np.log(np.bincount(self.senses))
        return scores
