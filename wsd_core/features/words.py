"""Bags of stems: one row for each discourse, one column for each stem of the vocabulary.

The term's own mentions are left out. Columns within a row are in order of appearance, not sorted.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from wsd_core.features.contexts import Contexts, Documents

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]

EVERYWHERE = np.ones(1, np.float32)
# By distance in content words from the nearest mention; the last weight holds from there on.
NEAR_THE_MENTION = (0.25 + 2 / np.arange(1, 200) ** 0.8).astype(np.float32)


@njit(cache=True)
def _sum_by_stem(
    words: np.ndarray,
    stem: np.ndarray,
    bounds: np.ndarray,
    starts: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    by_distance: np.ndarray,
) -> Rows:
    """Row `r` sums the tokens `bounds[r]`, around the mentions `starts[r]:starts[r + 1]`."""
    room = longest = 0
    for row in range(len(bounds)):
        room += bounds[row, 1] - bounds[row, 0]
        longest = max(longest, bounds[row, 1] - bounds[row, 0])
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    indptr = np.zeros(len(bounds) + 1, np.int32)
    stems, distances = np.empty(longest, np.int32), np.empty(longest, np.int32)
    mask = 1023
    while mask < 2 * longest:
        mask = 2 * mask + 1
    position = np.full(mask + 1, -1, np.int32)  # by stem, hashed; stale once it is before the row
    count, farthest = 0, len(by_distance) - 1
    for row in range(len(bounds)):
        at, n = bounds[row, 0], 0
        for mention in range(starts[row], starts[row + 1] + 1):
            is_tail = mention == starts[row + 1]
            gap_start = n
            for token in range(at, bounds[row, 1] if is_tail else first[mention]):
                stems[n] = stem[words[token]]
                n += stems[n] >= 0
            for word in range(gap_start, n):
                behind = word - gap_start if mention > starts[row] else farthest
                distances[word] = min(behind, farthest if is_tail else n - 1 - word, farthest)
            if not is_tail:
                at = max(at, last[mention])
        for word in range(n):
            slot = stems[word] * 40503 & mask
            while position[slot] >= indptr[row] and columns[position[slot]] != stems[word]:
                slot = slot + 1 & mask
            if position[slot] < indptr[row]:
                position[slot], columns[count], values[count] = count, stems[word], 0
                count += 1
            values[position[slot]] += by_distance[distances[word]]
        indptr[row + 1] = count
    return values[:count], columns[:count], indptr


@njit(cache=True, fastmath=True)
def _weigh(values: np.ndarray, columns: np.ndarray, indptr: np.ndarray, idf: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        squares = np.float32(1e-12)
        for at in range(indptr[row], indptr[row + 1]):
            values[at] = np.log(1 + values[at]) * idf[columns[at]]
            squares += values[at] ** 2
        scale = 1 / np.sqrt(squares)
        for at in range(indptr[row], indptr[row + 1]):
            values[at] *= scale


def _bags(
    documents: Documents, doc: np.ndarray, spans: Rows, by_distance: np.ndarray, weigh: bool
) -> csr_array:
    vocabulary, offsets = documents.vocabulary, documents.tokens.offsets
    bounds = np.empty((len(doc), 2), np.int64)
    bounds[:, 0], bounds[:, 1] = offsets[doc], offsets[doc + 1]
    rows = _sum_by_stem(documents.words, vocabulary.stem, bounds, *spans, by_distance)
    if weigh:
        _weigh(*rows, vocabulary.idf)
    return csr_array(rows, shape=(len(doc), max(vocabulary.n_stems, 1)))


def _around_mentions(contexts: Contexts, by_distance: np.ndarray, weigh: bool) -> csr_array:
    mentions, starts = contexts.mentions, contexts.discourse_starts
    spans = starts, mentions.first, mentions.last
    return _bags(contexts.documents, mentions.doc[starts[:-1]], spans, by_distance, weigh)


def bag_of_words(contexts: Contexts) -> csr_array:
    """Plain counts."""
    return _around_mentions(contexts, EVERYWHERE, weigh=False)


def weighted_words(contexts: Contexts) -> csr_array:
    """Counts that favour nearby words, log-damped, times the whole corpus's idf, at unit length."""
    return _around_mentions(contexts, NEAR_THE_MENTION, weigh=True)


def document_words(documents: Documents) -> csr_array:
    """Like `weighted_words`, for whole documents with no term in view: one row a document."""
    n, none = len(documents.texts), np.zeros(0, np.int64)
    return _bags(documents, np.arange(n), (np.zeros(n + 1, np.int64), none, none), EVERYWHERE, weigh=True)


def used_columns(matrix: csr_array) -> tuple[csr_array, np.ndarray]:
    """The matrix without its empty columns, and the numbers that the others had."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns = np.flatnonzero(used)
    renumbered = np.empty(matrix.shape[1], np.int32)
    renumbered[columns] = np.arange(len(columns))
    shape = matrix.shape[0], max(len(columns), 1)
    compact = csr_array((matrix.data.copy(), renumbered[matrix.indices], matrix.indptr), shape=shape)
    return compact, columns if len(columns) else np.zeros(1, np.int64)
