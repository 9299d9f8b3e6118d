"""The baseline."""

from collections.abc import Iterator

import numpy as np

from wsd_core.features.contexts import Contexts
from wsd_core.methods.partitioning import Partitioning
from wsd_core.methods.points import Points


class OneSense(Partitioning):
    """Every mention gets the same sense, whatever number of senses is asked for."""

    senses, random_state = 1, 0

    def cluster(self, contexts: Contexts) -> np.ndarray:
        return np.zeros(contexts.n_discourses, np.int64)

    def partitions(self, points: Points, counts: range) -> Iterator[np.ndarray]:
        yield np.zeros(len(points), np.int64)
