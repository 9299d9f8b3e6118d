"""Turn held-out scores into probabilities."""

import numpy as np

from wsd_core.models.classifier import softmax


def calibrate(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """The scale and biases with which `softmax(scale * scores + biases)` best predicts the labels.

    Newton's method on Platt's softened targets, which keep the scale finite on separable scores.
    """
    n, k = scores.shape
    scores = scores.astype(np.float64)
    weights = np.ones((n, 1)) if weights is None else weights[:, None]
    doubt = 1 / (np.bincount(labels, minlength=k)[labels, None] + 2)
    targets = np.eye(k)[labels] * (1 - doubt) + doubt / k
    targets *= weights

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        predicted = softmax(point[0] * scores + point[1:])
        return -(targets * np.log(predicted + 1e-300)).sum(), predicted

    point = np.r_[0.0, np.log(targets.sum(axis=0) / n)]
    value, predicted = loss(point)
    for _ in range(30):
        deviation = scores - (predicted * scores).sum(axis=1, keepdims=True)
        outer, predicted = predicted.T @ (weights * predicted), weights * predicted
        gradient = np.r_[((predicted - targets) * scores).sum(), (predicted - targets).sum(axis=0)]
        hessian = np.empty((k + 1, k + 1))
        hessian[0, 0] = (predicted * deviation**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (predicted * deviation).sum(axis=0)
        hessian[1:, 1:] = np.diag(predicted.sum(axis=0)) - outer
        step = np.linalg.solve(hessian + 1e-6 * np.eye(k + 1), gradient)
        if step @ gradient < 1e-3:
            break
        while (trial := loss(point - step))[0] > value:
            step /= 2
        point, (value, predicted) = point - step, trial
    if point[0] < 0:  # The scores are worse than useless: fall back on the shares.
        return 0.0, np.log(targets.sum(axis=0) / n)
    return float(point[0]), point[1:]
