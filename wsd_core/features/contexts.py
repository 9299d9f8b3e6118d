"""What a method is given: one term's mentions within their encoded documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from wsd_core.definitions.linking import ShortForms, short_forms
from wsd_core.definitions.mining import find_definitions
from wsd_core.errors import InputError
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.text.buffers import Texts, as_strings
from wsd_core.text.hashing import extend, hash_strings, mix
from wsd_core.text.matching import Mentions
from wsd_core.text.offsets import covering_tokens, to_bytes
from wsd_core.text.tokens import Tokens, span_texts, tokenize

BLOCK_TOKENS = 1 << 20


@njit(cache=True)
def _mention_keys(
    tokens: Tokens, id_hashes: np.ndarray, contents: np.ndarray, mentions: Mentions
) -> np.ndarray:
    keys = np.empty(len(mentions.doc), np.uint64)
    for row, doc in enumerate(mentions.doc):
        if contents[doc] == 0:
            content = id_hashes[doc]
            for at in range(tokens.offsets[doc], tokens.offsets[doc + 1]):
                content = extend(content, tokens.hash[at])
            contents[doc] = content
        keys[row] = mix(extend(mix(extend(contents[doc], mentions.start[row])), mentions.end[row]))
    return keys


def document_ids(ids: Texts | None, n_texts: int) -> pa.Array:
    """As strings. Without any, a document's id is its position."""
    given = np.arange(n_texts) if ids is None else ids
    ids = as_strings(given if isinstance(given, pa.Array | pa.ChunkedArray) else pa.array(given))
    if len(ids) != n_texts:
        raise InputError(f"there are {n_texts:,} texts but {len(ids):,} ids")
    return ids


class LongForms(NamedTuple):
    """Those of a batch's definitions."""

    written: list[str]  # each distinct one
    kind: np.ndarray  # by definition: twice its index in `written`, plus 1 if it needs support
    tokens: np.ndarray  # by definition: first and last


class Documents:
    """A batch of documents, tokenized and encoded once for all the terms in it."""

    def __init__(self, texts: Texts, vocabulary: Vocabulary, ids: Texts | None = None) -> None:
        self.texts = as_strings(texts)
        self.ids = document_ids(ids, len(self.texts))
        self.vocabulary = vocabulary
        self.tokens = tokenize(self.texts)
        self.words = vocabulary.encode(self.tokens)
        self.content_hashes = np.zeros(len(self.texts), np.uint64)  # each filled in when first needed

    @cached_property
    def lengths(self) -> np.ndarray:
        """In tokens."""
        return self.tokens.offsets[1:] - self.tokens.offsets[:-1]

    @cached_property
    def id_hashes(self) -> np.ndarray:
        return hash_strings(self.ids)

    @cached_property
    def definitions(self) -> pa.Table:
        return find_definitions(self.texts)

    @cached_property
    def short_forms(self) -> ShortForms:
        return short_forms(self.definitions)

    @cached_property
    def long_forms(self) -> LongForms:
        doc, definitions = self.short_forms.doc, self.definitions
        start, end = to_bytes(
            self.tokens, doc, *[definitions[f"long_{side}"].to_numpy() for side in ("start", "end")]
        )
        encoded = definitions["long_form"].combine_chunks().dictionary_encode()
        kind = 2 * encoded.indices.to_numpy() + definitions["needs_support"].to_numpy()
        tokens = np.column_stack(covering_tokens(self.tokens, doc, start, end))
        return LongForms(encoded.dictionary.to_pylist(), kind, tokens)

    def forms(self, mentions: Mentions) -> pa.Array:
        """Each mention as it is written."""
        return span_texts(self.tokens, mentions.doc, mentions.start_byte, mentions.end_byte)

    def contexts(self, mentions: Mentions, terms: Sequence[str]) -> Iterator[tuple[np.ndarray, "Contexts"]]:
        """For each term that has mentions: their rows in `mentions`, and their contexts."""
        order = np.argsort(mentions.term, kind="stable")
        by_term = mentions.take(order)
        starts = np.flatnonzero(np.diff(by_term.term, prepend=-1, append=-1)).tolist()
        for start, end in zip(starts, starts[1:], strict=False):  # noqa: RUF007
            yield (
                order[start:end],
                Contexts(terms[by_term.term[start]], self, by_term.take(slice(start, end))),
            )


@dataclass(frozen=True, eq=False)
class Contexts:
    """Its length is the number of mentions. A *discourse* is a document that has some, numbered from 0."""

    term: str
    documents: Documents
    mentions: Mentions

    def __len__(self) -> int:
        return len(self.mentions.doc)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.documents.vocabulary

    @cached_property
    def discourse_starts(self) -> np.ndarray:
        """Discourse `d` has the mentions `discourse_starts[d]:discourse_starts[d + 1]`."""
        term, doc = self.mentions[:2]
        changes = np.ones(len(doc) + 1, bool)
        changes[1:-1] = (doc[1:] != doc[:-1]) | (term[1:] != term[:-1])
        return changes.nonzero()[0]

    @cached_property
    def discourse(self) -> np.ndarray:
        """Each mention's discourse."""
        starts = self.discourse_starts
        return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])

    @property
    def n_discourses(self) -> int:
        return len(self.discourse_starts) - 1

    @cached_property
    def keys(self) -> np.ndarray:
        """A hash that tells each mention from any in another document, or in a revision of its own."""
        documents = self.documents
        return _mention_keys(documents.tokens, documents.id_hashes, documents.content_hashes, self.mentions)

    def take(self, rows: np.ndarray) -> "Contexts":
        """Some of the mentions, by a mask or by increasing rows."""
        return Contexts(self.term, self.documents, self.mentions.take(rows))


def blocks(contexts: Sequence[Contexts]) -> Iterator[slice]:
    """Runs of terms in one batch whose features are small enough to hold at once."""
    start = tokens = 0
    for at, own in enumerate(contexts, 1):
        tokens += own.documents.lengths[own.mentions.doc].sum() if at < len(contexts) else BLOCK_TOKENS
        if tokens >= BLOCK_TOKENS:
            yield slice(start, at)
            start, tokens = at, 0
