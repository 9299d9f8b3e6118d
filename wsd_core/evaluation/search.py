"""Train one setting by linear search, as the SENSATIONAL paper trains T."""

from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from wsd_core.evaluation.scores import matched_accuracy
from wsd_core.features.contexts import Contexts
from wsd_core.methods.base import Method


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
