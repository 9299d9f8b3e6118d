"""DL-CoTrain (Collins and Singer 1999): two views of the same examples teach each other."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction import DictVectorizer

from wsd_core.errors import InputError
from wsd_core.methods.bootstrapping.method import Bootstrapping, Problem
from wsd_core.methods.bootstrapping.rules import (
    CAUTIOUS_LIMITS,
    Criteria,
    Examples,
    Progress,
    count,
    induce,
    keep_seeds,
    learn_rules,
)
from wsd_core.models.decision_list import SEED_STRENGTH, Rules

View = Sequence[Collection[str]]  # each example's features


def cotrain(first: Examples, second: Examples, seeds: np.ndarray, criteria: Criteria) -> np.ndarray:
    """Each example's label by the two lists combined, or -1. `seeds` is what the seed rules label."""
    labels, progress, views = seeds, Progress(), (second, first)
    for limit in CAUTIOUS_LIMITS:
        lists = []
        for view in views:
            lists.append(learn_rules(view, labels, criteria, limit))
            labels = keep_seeds(seeds, lists[-1].classify(view.features))
        if progress.is_over(labels, lists, limit):
            break
    by_second, by_first = (
        np.append(rules.strength, 0)[rules.first_matches(view.features)]
        for rules, view in zip(lists, views, strict=True)
    )
    return keep_seeds(seeds, np.where(by_second > by_first, lists[0].classify(second.features), labels))


class CoTrain(Bootstrapping):
    """For senses, the views are the wider context, where the cue words are, and the adjacent words."""

    def __init__(
        self,
        threshold: float = 0.95,
        min_count: float = 2.0,
        balance: float = 0.5,
        discourse: Literal["after", "never"] = "after",
        from_definitions: bool = False,
    ) -> None:
        self.threshold = threshold
        self.min_count = min_count
        self.balance = balance
        self.discourse = discourse
        self.from_definitions = from_definitions

    def grow(self, problem: Problem, seeds: np.ndarray) -> np.ndarray:
        examples = problem.examples
        wide = examples._replace(features=examples.features[:, problem.is_wide])
        adjacent = examples._replace(features=examples.features[:, ~problem.is_wide])
        return cotrain(wide, adjacent, seeds, self.criteria)


class TwoViews:
    """DL-CoTrain for any task. `seeds` maps features of the first view to labels.

    After `fit`, `rules_` lists (view, feature, label, strength) in order, with the views numbered 0 and 1.
    """

    def __init__(self, seeds: Mapping[str, str], threshold: float = 0.95) -> None:
        self.seeds = seeds
        self.threshold = threshold

    def _encode(self, first: View, second: View) -> list[csr_array]:
        if len(first) != len(second):
            raise InputError(f"the views have {len(first)} and {len(second)} examples; each needs both")
        return [
            csr_array(encoder.transform([dict.fromkeys(features, 1) for features in view]))
            for encoder, view in zip(self._encoders, (first, second), strict=True)
        ]

    def fit(self, first: View, second: View) -> Self:
        self._encoders = [
            DictVectorizer().fit([{feature: 1 for features in view for feature in features}])
            for view in ([*first, self.seeds], second)
        ]
        self.classes_, label = np.unique(list(self.seeds.values()), return_inverse=True)
        feature = np.array([self._encoders[0].vocabulary_[name] for name in self.seeds], int)
        seeds, views = Rules(feature, label, np.full(len(label), SEED_STRENGTH)), self._encode(first, second)
        if (seeded := seeds.classify(views[0])).max() < 0:
            raise InputError("no example has a seed among the features of its first view")
        one, other, both = (
            Examples(features, np.ones(len(first)), len(self.classes_))
            for features in (*views, hstack(views, format="csr"))
        )
        learnt = induce(count(both, cotrain(one, other, seeded, Criteria(self.threshold))))
        learnt = learnt.take(~np.isin(learnt.feature, feature))
        self._rules = Rules(*map(np.concatenate, zip(seeds, learnt, strict=True)))
        names = [
            (view, name) for view, encoder in enumerate(self._encoders) for name in encoder.feature_names_
        ]
        self.rules_ = [
            (*names[at], str(self.classes_[label]), float(strength))
            for at, label, strength in zip(*self._rules, strict=True)
        ]
        return self

    def predict(self, first: View, second: View) -> list[str | None]:
        """None for an example that no rule matches."""
        labels = self._rules.classify(hstack(self._encode(first, second), format="csr"))
        return [str(self.classes_[label]) if label >= 0 else None for label in labels]
