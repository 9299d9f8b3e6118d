"""What every stored form of classifier has in common."""

import numpy as np

from wsd_core.features.contexts import Contexts


class Classifier:
    """A subclass is a dataclass whose fields are NumPy arrays or JSON values, listed in `storage.FORMS`."""

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        """(mentions, senses), each row summing to 1."""
        raise NotImplementedError

    def decide(self, contexts: Contexts) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and which mentions took their sense from a definition in their document."""
        return self.probabilities(contexts), np.zeros(len(contexts), bool)


def softmax(scores: np.ndarray) -> np.ndarray:
    """By rows. SciPy's takes longer to check its argument than a small batch takes to tag."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
