"""The contract between a method and everything that runs one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator

from wsd_core.features.contexts import Contexts
from wsd_core.models.classifier import Classifier, Decision
from wsd_core.text.terms import Seed


@dataclass(frozen=True)
class Supervision:
    """What the user has said about one term."""

    senses: list[str]  # the names in the labels and seeds, sorted
    labels: np.ndarray  # each mention's index in `senses`, or -1
    seeds: Sequence[Seed] = ()
    # The mentions that were added to the random sample on purpose, and so say nothing about shares.
    added: np.ndarray | None = None

    @classmethod
    def of(
        cls, labels: Sequence[str | None], seeds: Sequence[Seed] = (), added: np.ndarray | None = None
    ) -> "Supervision":
        """`labels` has an entry for each mention."""
        senses = sorted({label for label in labels if label is not None} | {seed.sense for seed in seeds})
        index: dict[str | None, int] = {None: -1, **{sense: at for at, sense in enumerate(senses)}}
        return cls(senses, np.array([index[label] for label in labels], np.int64), seeds, added)


class Method(BaseEstimator):
    """A scikit-learn estimator over `Contexts`.

    The arguments of `__init__` are the method's settings: annotate them, because the settings file is
    checked against their types. The job sets `senses` and `random_state` on methods that have them.
    """

    # A method that uses supervision makes `Supervision.senses` its first senses, in that order.
    needs: ClassVar[Literal["nothing", "labels", "seeds or labels"]] = "nothing"
    uses_supervision: ClassVar[bool] = False

    classifier_: Classifier
    # Optional: the method's own answer for each mention, which is kept over the classifier's, or -1.
    labels_: np.ndarray | None = None
    confidence_: np.ndarray | None = None
    # Optional: the classifier's decision on the fitted contexts, if the method has it at hand.
    decision_: Decision | None = None
    # Optional, by sense: its long forms, commonest first, and its estimated accuracy.
    long_forms_: Sequence[list[str]] = ()
    accuracy_: Sequence[float | None] = ()
    notes_: Sequence[str] = ()

    def check_settings(self) -> None:
        """Raise `InputError` for a value out of range. Called before the job starts."""

    def fit(self, contexts: Contexts, y: Supervision | None = None) -> Self:
        raise NotImplementedError

    def predict_proba(self, contexts: Contexts) -> np.ndarray:
        return self.classifier_.probabilities(contexts)

    def predict(self, contexts: Contexts) -> np.ndarray:
        return self.predict_proba(contexts).argmax(axis=1)

    def fit_predict(self, contexts: Contexts, y: Supervision | None = None) -> np.ndarray:
        self.fit(contexts, y)
        if self.labels_ is None:
            return self.predict(contexts)
        return (
            self.labels_
            if (self.labels_ >= 0).all()
            else np.where(self.labels_ < 0, self.predict(contexts), self.labels_)
        )
