"""Methods against each other, over repeated random splits of labelled terms."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from wsd_core.errors import InputError
from wsd_core.evaluation.gold import LabelledTerm
from wsd_core.evaluation.results import Results, Trial
from wsd_core.evaluation.scores import NO_SENSE
from wsd_core.fitting import check_supervision
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.from_labels import FromLabels
from wsd_core.text.terms import Seed


class Amount(NamedTuple):
    """A number of documents, or with `percent` a share of them."""

    value: float
    percent: bool = False

    @classmethod
    def parse(cls, text: str) -> "Amount":
        """From "9", "5%", "0.05" or "all"."""
        text = "100%" if text.strip() == "all" else text.strip()
        try:
            value = float(text.removesuffix("%"))
        except ValueError:
            value = -1
        if text.endswith("%") and 0 <= value <= 100:
            return cls(value, True)
        if 0 < value < 1:
            return cls(100 * value, True)
        if text.isdecimal():
            return cls(value)
        raise InputError(f"{text!r} is no amount; write a number of documents (9), a share (5%) or all")

    def of(self, total: int) -> int:
        return max(round(total * self.value / 100), int(self.value > 0)) if self.percent else int(self.value)

    def __str__(self) -> str:
        return "all" if self == ALL else f"{self.value:g}{'%' * self.percent}"


ALL = Amount(100, True)


class Split(NamedTuple):
    """Masks of mentions."""

    labelled: np.ndarray
    seen: np.ndarray  # in fitting, with or without a label
    test: np.ndarray


def draw_split(term: LabelledTerm, labelled: Amount, unlabelled: Amount, seed: Sequence[int]) -> Split:
    """By document, so that no test mention shares one with a label. A larger amount includes a smaller."""
    discourse, scored = term.contexts.discourse, term.gold != NO_SENSE
    order = np.random.default_rng(seed).permutation(term.contexts.n_discourses)
    with_gold = order[np.isin(order, discourse[scored])]
    if (n := labelled.of(len(with_gold))) >= len(with_gold):
        raise InputError(
            f"{term.contexts.term!r} has gold senses in {len(with_gold):,} documents: "
            f"labelling {n:,} leaves none to test"
        )
    # Drawn afresh, or the documents with no gold sense would come first.
    rest = np.random.default_rng([*seed, 1]).permutation(np.setdiff1d(order, with_gold[:n]))
    taught = np.isin(discourse, with_gold[:n])
    seen = taught | np.isin(discourse, rest[: unlabelled.of(len(rest))])
    if not seen.any():
        raise InputError("with no labelled and no unlabelled documents there is nothing to fit")
    return Split(taught & scored, seen, scored & ~taught)


class _Runner:
    """One method on one term. It keeps whatever other labels wouldn't change."""

    def __init__(self, method: Method, term: LabelledTerm, seeds: Sequence[Seed]) -> None:
        self.method, self.term = method, term
        self.seeds = seeds if method.uses_supervision and method.needs != "labels" else ()
        self._seen, self._labelled, self._answers = np.zeros(0, bool), np.zeros(0, bool), np.zeros(0, str)

    def answers(self, split: Split) -> tuple[np.ndarray, bool]:
        """Every mention's sense, and whether these are the gold's names."""
        labelled = split.labelled & self.method.uses_supervision
        same_documents = np.array_equal(split.seen, self._seen)
        if not (same_documents and np.array_equal(labelled, self._labelled)):
            self._answers = self._fit(labelled, split.seen, same_documents)
            self._seen, self._labelled = split.seen, labelled
        return self._answers, bool(labelled.any() or self.seeds)

    def _fit(self, labelled: np.ndarray, seen: np.ndarray, same_documents: bool) -> np.ndarray:
        method, (contexts, gold) = self.method, self.term
        check_supervision(method, contexts.term, bool(labelled.any()), bool(self.seeds))
        y = Supervision.of(np.where(labelled, gold.astype(object), np.array(None))[seen].tolist(), self.seeds)
        fit = method.relabel if same_documents and isinstance(method, FromLabels) else method.fit
        fit(contexts.take(seen), y)
        senses = method.predict(contexts)
        if method.labels_ is not None:
            senses[seen] = np.where(method.labels_ >= 0, method.labels_, senses[seen])
        return np.array([*y.senses, *(f"#{at}" for at in range(senses.max() + 1))])[senses]


@dataclass(frozen=True)
class Experiment:
    """Every method gets the same splits. One that takes no labels is tested on the same mentions."""

    terms: Sequence[LabelledTerm]
    labelled: Sequence[Amount]
    unlabelled: Sequence[Amount] = (ALL,)
    splits: int = 10
    seeds: Mapping[str, Sequence[Seed]] = field(default_factory=dict)
    true_senses: bool = False  # tell each method that asks how many gold senses a term has
    seed: int = 0

    def _runner(self, method: Method, term: LabelledTerm) -> _Runner:
        method = clone(method)
        if self.true_senses and "senses" in method.get_params():
            method.set_params(senses=len(set(term.gold) - {NO_SENSE}))
        return _Runner(method, term, self.seeds.get(term.contexts.term, ()))

    def trials(self, methods: Mapping[str, Method]) -> Iterator[Trial]:
        conditions = list(product(self.unlabelled, self.labelled, range(self.splits)))
        for term, (unlabelled, labelled, _) in product(self.terms, conditions[:: self.splits]):
            draw_split(term, labelled, unlabelled, [0])  # Refuse a bad amount before any long work.
        for (name, method), term in product(methods.items(), self.terms):
            runner = self._runner(method, term)
            for unlabelled, labelled, number in conditions:
                split = draw_split(term, labelled, unlabelled, [self.seed, number])
                predicted, by_name = runner.answers(split)
                condition = str(labelled), str(unlabelled), number
                yield Trial(
                    name,
                    term.contexts.term,
                    term.gold[split.test],
                    predicted[split.test],
                    by_name,
                    *condition,
                )

    def accuracy(self, method: Method) -> float:
        """The mean over terms, amounts and splits: a score for `linear_search`."""
        return float(Results(self.trials({"": method})).overall["accuracy"].mean())
