"""The base of methods that learn from labelled documents alone, and their confidences."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.features.words import used_columns
from wsd_core.methods.base import Method, Supervision
from wsd_core.models.classifier import Classifier
from wsd_core.models.linear import FEATURES, Linear

Features = Literal["weighted words", "bag of words"]
FOLDS = 3


def require(setting: str, value: object, holds: bool, wanted: str) -> None:
    if not holds:
        raise InputError(f"{setting} must be {wanted}, not {value}")


def held_out_scores(
    senses: np.ndarray, fit_and_score: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Cross-validated scores and their true senses. A sense's only example is never held out."""
    fold = np.argsort(np.argsort(senses, kind="stable")) % FOLDS
    fold[np.bincount(senses)[senses] == 1] = -1
    parts = [held for held in (fold == at for at in range(FOLDS)) if held.any()]
    scores = [fit_and_score(~held, held) for held in parts] or [np.zeros((0, 1))]
    return np.concatenate(scores), np.concatenate([senses[held] for held in parts] or [senses[:0]])


def confidence_scale(scores: np.ndarray, senses: np.ndarray, usual: float) -> float:
    """The factor with which the softmax of held-out scores best predicts their senses.

    It never changes an answer, and a log-normal prior keeps it near `usual`: with a handful of labels,
    fitting biases as `calibrate` does would let the commonest sense win everywhere.
    """
    steps, rows = np.linspace(-4, 4, 81), np.arange(len(senses))
    fits = [log_softmax(usual * np.exp(step) * scores, axis=1)[rows, senses].sum() for step in steps]
    return float(usual * np.exp(steps[np.argmax(fits - 2 * steps**2)]))


class FromLabels(Method):
    """An example is a document with a sense that one of its mentions is labelled with."""

    needs = "labels"
    uses_supervision = True
    features: Features

    def prepare(self) -> None:
        """Learn what needs no labels from `words_`, whose columns are the stems `columns_`."""

    def learn(self, documents: np.ndarray, senses: np.ndarray) -> Classifier:
        """From rows of `words_` and their senses: at least two, numbered with no gaps."""
        raise NotImplementedError

    def fit(self, contexts: Contexts, y: Supervision | None = None) -> Self:
        self.check_settings()
        self.words_: csr_array
        self.words_, self.columns_ = used_columns(FEATURES[self.features](contexts))
        self.words_.sort_indices()
        self.prepare()
        return self.relabel(contexts, y)

    def relabel(self, contexts: Contexts, y: Supervision | None) -> Self:
        """As `fit` on the same contexts with other labels, keeping what `prepare` found."""
        if y is None or not (labelled := y.labels >= 0).any():
            raise InputError(f"{contexts.term!r} has no labels")
        documents, senses = np.unique([contexts.discourse[labelled], y.labels[labelled]], axis=1)
        if missing := [name for at, name in enumerate(y.senses) if at not in senses]:
            raise InputError(
                f"the sense {missing[0]!r} of {contexts.term!r} has no label, and this method can't use seeds"
            )
        self.notes_ = ["only one sense is labelled, so every mention gets it"] * (len(y.senses) == 1)
        self.classifier_ = Linear.constant(np.ones(1)) if self.notes_ else self.learn(documents, senses)
        return self
