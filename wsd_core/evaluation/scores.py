"""How well predicted senses agree with gold ones."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import chi2
from sklearn.metrics.cluster import adjusted_rand_score, contingency_matrix, v_measure_score

NO_SENSE = ""  # in place of a gold sense, a mention that isn't scored; of an answer, one that is missing


class Scores(NamedTuple):
    accuracy: float
    matched: float
    one_sense: float
    micro_f1: float
    macro_f1: float
    v_measure: float
    ari: float


class Comparison(NamedTuple):
    """Two systems on the same mentions. Both tests are two-tailed, with one degree of freedom."""

    mentions: int
    only_first_right: int
    only_second_right: int
    chi_squared: float  # Pearson's, on right and wrong by system, as in the SENSATIONAL paper
    p: float
    mcnemar: float  # uses the pairing, and so sees smaller differences
    mcnemar_p: float


def matched_accuracy(gold: np.ndarray, predicted: np.ndarray) -> float:
    """Accuracy after the best one-to-one match of clusters to senses, by the Hungarian algorithm."""
    table = contingency_matrix(gold, predicted)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(gold))


def match_senses(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The answers renamed by that match. A cluster that is left over keeps a name that no gold sense has."""
    renamed, answered = np.full(len(gold), NO_SENSE, object), predicted != NO_SENSE
    if answered.any():
        senses, clusters = np.unique(gold[answered]), np.unique(predicted[answered], return_inverse=True)[1]
        table = contingency_matrix(gold[answered], clusters)
        rows, columns = linear_sum_assignment(table, maximize=True)
        names = np.full(table.shape[1], f"not {max(gold, key=len)}", object)
        names[columns] = senses[rows]
        renamed[answered] = names[clusters]
    return renamed.astype(str)


def score(gold: np.ndarray, predicted: np.ndarray, by_name: bool) -> tuple[Scores, np.ndarray]:
    """The scores of one term, and which answers are right. Macro F1 is the mean over the gold senses."""
    matched = match_senses(gold, predicted)
    answers = predicted if by_name else matched
    right, (senses, sense, sizes) = answers == gold, np.unique(gold, return_inverse=True, return_counts=True)
    f1 = 2 * np.bincount(sense, right) / (sizes + (answers == senses[:, None]).sum(axis=1))
    micro = 2 * right.sum() / (len(gold) + (answers != NO_SENSE).sum())
    clusters = np.unique(predicted, return_inverse=True)[1]
    agreement = v_measure_score(sense, clusters), adjusted_rand_score(sense, clusters)
    figures = right.mean(), (matched == gold).mean(), sizes.max() / len(gold), micro, f1.mean(), *agreement
    return Scores(*map(float, figures)), right


def compare(first: np.ndarray, second: np.ndarray) -> Comparison:
    """From which mentions each system got right."""
    n, right = len(first), int(first.sum() + second.sum())
    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    gap = abs(only_first - only_second)
    pearson = 2 * n * gap**2 / max(right * (2 * n - right), 1)
    mcnemar = max(gap - 1, 0) ** 2 / max(only_first + only_second, 1)
    return Comparison(
        n, only_first, only_second, pearson, float(chi2.sf(pearson, 1)), mcnemar, float(chi2.sf(mcnemar, 1))
    )
