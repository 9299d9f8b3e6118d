"""What every stored form of classifier has in common."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from wsd_core.features.contexts import Contexts

DEFINITION_CONFIDENCE = 0.98


class Decision(NamedTuple):
    probabilities: np.ndarray
    defined: np.ndarray  # which mentions took their sense from a definition in their document
    unlisted: dict[int, str]  # by mention: a long form that is none of the senses, and so a sense of its own


class Classifier:
    """A subclass is a dataclass whose fields are NumPy arrays or JSON values, listed in `storage.FORMS`."""

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        """(mentions, senses), each row summing to 1, less any chance that no sense is right."""
        raise NotImplementedError

    def decide(self, contexts: Contexts) -> Decision:
        return Decision(self.probabilities(contexts), np.zeros(len(contexts), bool), {})

    @classmethod
    def decide_each(cls, classifiers: Sequence[Self], contexts: Sequence[Contexts]) -> Iterator[Decision]:
        """Several terms' decisions on one batch of documents."""
        return map(cls.decide, classifiers, contexts)


def softmax(scores: np.ndarray) -> np.ndarray:
    """By rows. SciPy's takes longer to check its argument than a small batch takes to tag."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
