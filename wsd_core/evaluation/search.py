"""Train one setting by linear search, as the SENSATIONAL paper trains T."""

from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from wsd_core.evaluation.scores import matched_accuracy
from wsd_core.features.contexts import Contexts
from wsd_core.methods.base import Method

# The values that are tried when the user gives none: by setting, or by method and setting.
GRIDS: dict[str, list[float]] = {
    "sensational.threshold": [step / 50 for step in range(21)],
    "decay": [0, 0.25, 0.5, 1, 2, 4, 8],
    "steps": [1, 2, 3, 4],
    "dimensions": [10, 20, 50, 100, 200, 400],
    "neighbours": list(range(1, 11)),
    "C": [0.01, 0.05, 0.1, 0.5, 1, 10],
}


class Search(NamedTuple):
    best: Any  # the first value with the highest score
    scores: list[tuple[Any, float]]


def linear_search(
    method: Method, setting: str, values: Sequence[Any], score: Callable[[Method], float]
) -> Search:
    scores = [(value, score(clone(method).set_params(**{setting: value}))) for value in values]
    return Search(max(scores, key=lambda scored: scored[1])[0], scores)


def induction_score(labelled_terms: Sequence[tuple[Contexts, np.ndarray]]) -> Callable[[Method], float]:
    """Scores a method by its mean matched accuracy on terms whose every mention has a gold sense."""
    return lambda method: mean(matched_accuracy(gold, method.fit_predict(c)) for c, gold in labelled_terms)
