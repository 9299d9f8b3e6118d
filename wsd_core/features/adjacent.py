"""The words right beside each mention, stop words and symbols included, and the mention's own form."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from wsd_core.features.contexts import Contexts
from wsd_core.features.vocabulary import EDGE, Vocabulary
from wsd_core.text.hashing import hash_strings

POSITIONS = np.array([-1, 1, -2, 2])
FORM_COLUMNS = 4096


@njit(cache=True)
def _words_beside(
    words: np.ndarray,
    offsets: np.ndarray,
    doc: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    positions: np.ndarray,
) -> np.ndarray:
    beside = np.empty((len(doc), len(positions)), np.int32)
    for row in range(len(doc)):
        for column, position in enumerate(positions):
            at = (first[row] if position < 0 else last[row] - 1) + position
            beside[row, column] = words[at] if offsets[doc[row]] <= at < offsets[doc[row] + 1] else EDGE
    return beside


def neighbours(contexts: Contexts, positions: np.ndarray = POSITIONS) -> np.ndarray:
    """The word id at each position from each mention: (mentions, positions)."""
    mentions, documents = contexts.mentions, contexts.documents
    return _words_beside(
        documents.words, documents.tokens.offsets, mentions.doc, mentions.first, mentions.last, positions
    )


def form_columns(contexts: Contexts) -> np.ndarray:
    """A small number for each way of writing the term: "ACE" and "ACEs" differ."""
    return (hash_strings(contexts.documents.forms(contexts.mentions)) % FORM_COLUMNS).astype(np.int32)


def adjacent_words(contexts: Contexts) -> csr_array:
    """One row a mention. A block of word columns for each of `POSITIONS`, then a block of forms."""
    n_words = len(contexts.vocabulary.words)
    columns = np.column_stack([neighbours(contexts), form_columns(contexts)])
    columns += np.arange(len(POSITIONS) + 1, dtype=np.int32) * n_words
    indptr = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    shape = len(contexts), len(POSITIONS) * n_words + FORM_COLUMNS
    return csr_array((np.ones(columns.size, np.float32), columns.ravel(), indptr), shape=shape)


def spell_adjacent(vocabulary: Vocabulary, column: int) -> str:
    """A column of `adjacent_words` as a person would read it: "grade _", "_ * injection"."""
    block, word = divmod(column, len(vocabulary.words))
    if block >= len(POSITIONS):
        return "<form>"
    gap = ["*"] * (abs(POSITIONS[block]) - 1)
    pattern = [vocabulary.words[word].as_py(), *gap, "_"]
    return " ".join(pattern if POSITIONS[block] < 0 else pattern[::-1])
