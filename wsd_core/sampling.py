"""Samples are the documents of lowest rank, so they don't depend on order or partitioning."""

import numpy as np

from wsd_core.text.buffers import Texts
from wsd_core.text.hashing import hash_strings

SAMPLE_SIZE = 2000
HIGHEST_RANK = 2**63 - 1


def sample_ranks(doc_ids: Texts, seed: int) -> np.ndarray:
    """A seeded hash of each id, as a non-negative int64."""
    return (hash_strings(doc_ids, seed) >> np.uint64(1)).astype(np.int64)


def lowest_ranks(group: np.ndarray, ranks: np.ndarray, size: int) -> np.ndarray:
    """The rows that hold each group's `size` lowest ranks, by group and then by rank."""
    order = np.lexsort((ranks, group))
    sorted_group = group[order]
    return order[np.arange(len(order)) - np.searchsorted(sorted_group, sorted_group) < size]
