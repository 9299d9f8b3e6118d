"""How well predicted senses agree with gold ones."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix


def matched_accuracy(gold: np.ndarray, predicted: np.ndarray) -> float:
    """Accuracy after the best one-to-one match of clusters to senses, by the Hungarian algorithm."""
    table = contingency_matrix(gold, predicted)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(gold))
