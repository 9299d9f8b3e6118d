"""Corpus-wide word statistics: the commonest words, their stems, and the stems' weights and vectors."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.compiling import inlined, kernel
from wsd_core.text.characters import DIGIT, LETTER, WORD
from wsd_core.text.hashing import HashTable, empty_table, index_table, lookup, slot_of
from wsd_core.text.tokens import LONGEST_TOKEN, Tokens, span_texts
from wsd_core.text.word_lists import STOP_WORDS

# The first word ids. No text has EDGE: it stands for the positions outside a document.
UNKNOWN, NUMBER, EDGE = 0, 1, 2
RESERVED = ["<unknown>", "<number>", "<edge>"]
MAX_WORDS = 150_000

WORD_COUNTS = pa.schema([("hash", pa.int64()), ("word", pa.string()), ("documents", pa.int64())])


@inlined
def _is_number(shape: int) -> bool:
    return shape & (WORD | DIGIT | LETTER) == WORD | DIGIT


@kernel
def _count(tokens: Tokens, table: HashTable, words: np.ndarray) -> int:
    """Fill rows of first token, first document, documents and last document, until they run out."""
    count = 0
    for doc in range(len(tokens.offsets) - 1):
        for at in range(tokens.offsets[doc], tokens.offsets[doc + 1]):
            if _is_number(tokens.shape[at]) or tokens.size[at] == LONGEST_TOKEN:
                continue
            slot = slot_of(table, tokens.hash[at])
            word = table.values[slot]
            if word < 0:
                table.keys[slot], table.values[slot] = tokens.hash[at], count
                words[count, 0], words[count, 1], words[count, 2], words[count, 3] = at, doc, 1, doc
                count += 1
                if count == len(words):
                    return count
            else:
                words[word, 2] += words[word, 3] != doc
                words[word, 3] = doc
    return count


def count_words(tokens: Tokens) -> pa.Table:
    """In how many of these documents each word occurs, as `WORD_COUNTS`."""
    words = np.empty((1024 + len(tokens.hash) // 30, 4), np.int32)
    while (count := _count(tokens, empty_table(len(words)), words)) == len(words):
        words = np.empty((4 * len(words), 4), np.int32)
    at, doc, documents, _ = words[:count].T
    spelled = pc.utf8_lower(span_texts(tokens, doc, tokens.start[at], tokens.start[at] + tokens.size[at]))
    return pa.table([tokens.hash[at].view(np.int64), spelled, documents], schema=WORD_COUNTS)


@kernel
def _encode(tokens: Tokens, table: HashTable, words: np.ndarray) -> None:
    for at in range(len(words)):
        words[at] = NUMBER if _is_number(tokens.shape[at]) else max(lookup(table, tokens.hash[at]), UNKNOWN)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words and stems are both numbered from the commonest down."""

    n_documents: int
    words: pa.Array
    hashes: np.ndarray  # of each word
    stem: np.ndarray  # of each word; -1 for stop words and symbols
    stem_word: np.ndarray  # each stem's commonest word
    stem_documents: np.ndarray
    # Topic vectors of the commonest stems, and their mean over documents; see `vectors.py`.
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    mean_vector: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    # What each of the commonest words says about a word near it: (positions, words, dimensions).
    neighbour_vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0), np.float32))
    surprisal: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))  # of the same words
    # The part of a slot that a document's topic accounts for: (topic dimensions, slot dimensions).
    topic_slots: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @cached_property
    def _table(self) -> HashTable:
        return index_table(self.hashes.copy())

    @cached_property
    def idf(self) -> np.ndarray:
        return np.log((self.n_documents + 1) / (self.stem_documents + 0.5)).astype(np.float32)

    @property
    def n_stems(self) -> int:
        return len(self.stem_word)

    def __post_init__(self) -> None:
        # Mapped from a file it is read-only, and Numba would compile its users a second time for that.
        self.stem.flags.writeable = self.vectors.flags.writeable = False
        self.neighbour_vectors.flags.writeable = self.surprisal.flags.writeable = False

    def encode(self, tokens: Tokens) -> np.ndarray:
        """Each token's word id."""
        _encode(tokens, self._table, words := np.empty(len(tokens.hash), np.int32))
        return words

    def spell_stems(self, stems: np.ndarray) -> list[str]:
        return self.words.take(self.stem_word[stems]).to_pylist()


def build_vocabulary(counts: pa.Table, n_documents: int, max_words: int = MAX_WORDS) -> Vocabulary:
    """`counts` is a `WORD_COUNTS` table with one row a word."""
    from nltk.stem.snowball import EnglishStemmer  # Importing NLTK takes a second, and tagging never stems.

    counts = counts.sort_by([("documents", "descending"), ("hash", "ascending")]).slice(0, max_words)
    words = counts["word"].to_pylist()
    stemmer, numbers = EnglishStemmer(), dict[str, int]()
    stems = [
        numbers.setdefault(stemmer.stem(word) if word.isalpha() else word, len(numbers))
        if word[0].isalnum() and word not in STOP_WORDS
        else -1
        for word in words
    ]
    stem = np.array([-1] * len(RESERVED) + stems, np.int32)
    content = np.flatnonzero(stem >= 0)
    # A document with two forms of a stem counts twice, which costs the idf little.
    documents = np.bincount(stem[content], counts["documents"].to_numpy()[content - len(RESERVED)])
    order = np.argsort(-documents, kind="stable")
    stem_word = content[np.unique(stem[content], return_index=True)[1]][order]
    stem[content] = np.argsort(order)[stem[content]]
    hashes = np.r_[np.arange(len(RESERVED), dtype=np.uint64), counts["hash"].to_numpy().view(np.uint64)]
    return Vocabulary(
        n_documents,
        pa.array(RESERVED + words, pa.string()),
        hashes,
        stem,
        stem_word.astype(np.int32),
        np.minimum(documents[order], n_documents).astype(np.int64),
    )
