"""Four views of each discourse: its topic and the slot that the term fills, each as words and as a vector."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from wsd_core.features.occurrences import Occurrences
from wsd_core.features.vectors import topics, unit_rows
from wsd_core.features.vocabulary import UNKNOWN
from wsd_core.features.words import weighted_words

# The adjacent view has the four nearest words, three pairs of them, and the term's own form.
PAIRS = np.array([(0, 1), (0, 2), (1, 3)])
ADJACENT_WEIGHTS = np.array([1, 1, 0.5, 0.5, 0.5, 0.6, 0.6, 0.7], np.float32)
ADJACENT_COLUMNS = 1 << 21
RARE_SURPRISAL = 12.0


class Views(NamedTuple):
    """One row a discourse, of unit length."""

    words: csr_array
    adjacent: csr_array
    topics: np.ndarray
    slot: np.ndarray

    def take(self, rows: np.ndarray) -> "Views":
        return Views(*[view[rows] for view in self])


@njit(cache=True, fastmath=True)
def _slot_vectors(beside: np.ndarray, starts: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    slots = np.zeros((len(starts) - 1, vectors.shape[2]), np.float32)
    own = np.empty(vectors.shape[2], np.float32)
    for row in range(len(slots)):
        for mention in range(starts[row], starts[row + 1]):
            own[:] = 0
            for position in range(len(vectors)):
                word = beside[mention, position]
                vector = vectors[position, word if word < vectors.shape[1] else UNKNOWN]
                for dimension in range(len(own)):
                    own[dimension] += vector[dimension]
            squares = np.float32(1e-9)
            for value in own:
                squares += value * value
            scale = 1 / np.sqrt(squares)
            for dimension in range(len(own)):
                slots[row, dimension] += own[dimension] * scale
    return slots


@njit(cache=True)
def _adjacent_rows(
    beside: np.ndarray, forms: np.ndarray, starts: np.ndarray, surprisal: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Hashed columns. A feature that several mentions have counts by the root of their number."""
    room = len(beside) * len(ADJACENT_WEIGHTS)
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    indptr, count = np.zeros(len(starts), np.int32), 0
    for row in range(len(starts) - 1):
        for mention in range(starts[row], starts[row + 1]):
            for feature, weight in enumerate(ADJACENT_WEIGHTS):
                if feature < 4:
                    key = np.int64(beside[mention, feature])
                    information = surprisal[key] if key < len(surprisal) else RARE_SURPRISAL
                elif feature < 4 + len(PAIRS):
                    one, other = PAIRS[feature - 4]
                    key, information = (
                        np.int64(beside[mention, one]) * 1_000_003 + beside[mention, other],
                        8.0,
                    )
                else:
                    key, information = np.int64(forms[mention]), 4.0
                if key == UNKNOWN:
                    continue
                column = (key * 8 + feature) % (ADJACENT_COLUMNS - 9)  # a prime
                at = max(indptr[row], count - 256)  # In a very long document, repeats may stay apart.
                while at < count and columns[at] != column:
                    at += 1
                if at == count:
                    columns[at], values[at], count = column, 0, count + 1
                values[at] += weight**2 * information
        total = 1e-9
        for at in range(indptr[row], count):
            total += values[at]
        for at in range(indptr[row], count):
            values[at] = np.sqrt(values[at] / total)
        indptr[row + 1] = count
    return values[:count], columns[:count], indptr


def find_views(occurrences: Occurrences) -> Views:
    contexts, beside = occurrences.contexts, occurrences.beside
    vocabulary, starts = contexts.vocabulary, contexts.discourse_starts
    words = weighted_words(contexts)
    rows = _adjacent_rows(beside, occurrences.form, starts, vocabulary.surprisal)
    adjacent = csr_array(rows, shape=(contexts.n_discourses, ADJACENT_COLUMNS))
    slot = unit_rows(_slot_vectors(beside, starts, vocabulary.neighbour_vectors))
    return Views(words, adjacent, topics(words, vocabulary), slot)
