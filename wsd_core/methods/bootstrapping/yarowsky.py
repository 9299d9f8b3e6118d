"""Yarowsky's algorithm: label with a decision list, learn a longer one from those labels, and repeat."""

from typing import Literal

import numpy as np

from wsd_core.methods.bootstrapping.method import Bootstrapping, Problem, discourse_majority
from wsd_core.methods.bootstrapping.rules import CAUTIOUS_LIMITS, Progress, keep_seeds, learn_rules

MAX_ROUNDS = 50


class Yarowsky(Bootstrapping):
    """`cautious` is Collins and Singer's variant, which allows each sense five more rules a round.

    `discourse` says when one sense per discourse applies: to the answers, or in every round too.
    """

    def __init__(
        self,
        cautious: bool = True,
        threshold: float = 0.95,
        min_count: float = 2.0,
        balance: float = 0.5,
        discourse: Literal["always", "after", "never"] = "always",
        from_definitions: bool = False,
    ) -> None:
        self.cautious = cautious
        self.threshold = threshold
        self.min_count = min_count
        self.balance = balance
        self.discourse = discourse
        self.from_definitions = from_definitions

    def grow(self, problem: Problem, seeds: np.ndarray) -> np.ndarray:
        """Every round labels afresh, so a mention whose rule has weakened goes back to unlabelled."""
        labels, progress = seeds, Progress()
        for limit in CAUTIOUS_LIMITS if self.cautious else [None] * MAX_ROUNDS:
            rules = learn_rules(problem.examples, labels, self.criteria, limit)
            if not self.cautious:
                rules = rules.take(rules.strength > self.threshold)
            labels = keep_seeds(seeds, rules.classify(problem.examples.features))
            if self.discourse == "always":
                labels = keep_seeds(seeds, discourse_majority(problem.discourse, labels))
            if progress.is_over(labels, [rules], limit):
                break
        return labels
