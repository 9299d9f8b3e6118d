"""Where a term stands in its documents, for methods that read all the evidence there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from wsd_core.definitions.linking import form_keys, nearest_rows
from wsd_core.features.adjacent import neighbours
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import NEIGHBOUR_POSITIONS
from wsd_core.text.characters import INNER_UPPER
from wsd_core.text.hashing import BASIS, hash_bytes
from wsd_core.text.matching import Mentions
from wsd_core.text.tokens import CLOSE, HYPHEN, Tokens


@njit(cache=True, inline="always")
def _repeats(tokens: Tokens, token: int, like: int, low: int, high: int) -> bool:
    return (
        tokens.hash[token] == tokens.hash[like]
        and not (tokens.shape[token] ^ tokens.shape[like]) & INNER_UPPER
        and tokens.hash[min(token + 1, high - 1)] != HYPHEN
        and tokens.hash[max(token - 1, low)] != HYPHEN
    )


@njit(cache=True)
def _occurrences(
    tokens: Tokens,
    mentions: Mentions,
    starts: np.ndarray,
    defining: np.ndarray,
    long_forms: np.ndarray,
    usual: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Columns of the discourse's first mention, first and last token, and form; and each mention's column."""
    room = len(defining)
    for discourse in range(len(starts) - 1):
        doc = mentions.doc[starts[discourse]]
        room += tokens.offsets[doc + 1] - tokens.offsets[doc]
    found, of_mention, count = np.empty((4, room), np.int64), np.empty(len(defining), np.int64), 0
    for discourse in range(len(starts) - 1):
        head, tail = starts[discourse], starts[discourse + 1]
        doc, like = mentions.doc[head], mentions.first[head]
        at, high, base = tokens.offsets[doc], tokens.offsets[doc + 1], tokens.text_offsets[doc]
        for mention in range(head, tail + 1):
            first, last = (
                (mentions.first[mention], mentions.last[mention]) if mention < tail else (high, high)
            )
            if mention < tail and defining[mention] >= 0:
                first, last = (
                    min(first, long_forms[defining[mention], 0]),
                    max(last, long_forms[defining[mention], 1]),
                )
                last += last < high and tokens.hash[last] == CLOSE
            for token in range(at, first if mentions.last[head] == like + 1 else at):
                if _repeats(tokens, token, like, at, high):
                    found[0, count], found[1, count], found[2, count] = head, token, token + 1
                    found[3, count], count = 0, count + 1
            if mention < tail:
                form = hash_bytes(
                    tokens.data, base + mentions.start_byte[mention], base + mentions.end_byte[mention], BASIS
                )
                found[0, count], found[1, count], found[2, count] = head, first, last
                found[3, count] = 0 if form == usual[mention] else 1 + np.int64(form >> np.uint64(40))
                of_mention[mention], count, at = count, count + 1, max(at, last)
    return found[:, :count], of_mention


@lru_cache(1 << 16)
def _spelling(term: str) -> np.uint64:
    data = np.frombuffer(term.encode(), np.uint8)
    return np.uint64(hash_bytes(data, 0, len(data), BASIS))


class Clues(NamedTuple):
    """What tells one mention from the rest of its document."""

    discourse: np.ndarray
    adjacent: np.ndarray  # its word on the left and on the right, as numbers that tell the side too
    defines: np.ndarray
    long_form: np.ndarray  # its definition's `LongForms.kind`, or -1
    written: list[str]  # the batch's long forms

    def take(self, rows: slice) -> "Clues":
        return Clues(
            self.discourse[rows], self.adjacent[rows], self.defines[rows], self.long_form[rows], self.written
        )


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The mentions, and any repeats of them that a list of given spans left out.

    An occurrence that defines the term covers the whole of "long form (TERM)". The long form is then no
    feature, and the words beside it are those that would stand beside the term alone.
    """

    mentioned: Contexts
    usual: np.ndarray | None = None  # with several terms: by mention, a hash of its term

    @classmethod
    def of_each(cls, contexts: Sequence[Contexts]) -> "Occurrences":
        """Of several terms in one batch, one after the other."""
        if len(contexts) == 1:
            return cls(contexts[0])
        mentions = Mentions(*map(np.concatenate, zip(*(own.mentions for own in contexts), strict=True)))
        usual = np.repeat([_spelling(own.term) for own in contexts], list(map(len, contexts)))
        return cls(Contexts("", contexts[0].documents, mentions), usual)

    @cached_property
    def definition(self) -> np.ndarray:
        """Each mention's nearest definition, as a row of `Documents.definitions`, or -1."""
        documents, mentions = self.mentioned.documents, self.mentioned.mentions
        base = documents.tokens.text_offsets[mentions.doc]
        keys = form_keys(documents.tokens.data, base + mentions.start_byte, base + mentions.end_byte)
        return nearest_rows(documents.short_forms, mentions.doc, mentions.start, keys)

    @cached_property
    def defines(self) -> np.ndarray:
        """Whether each mention is the short form in its definition."""
        defines, rows = np.zeros(len(self.definition), bool), self.definition >= 0
        starts = self.mentioned.documents.short_forms.start
        defines[rows] = starts[self.definition[rows]] == self.mentioned.mentions.start[rows]
        return defines

    def long_forms(self) -> tuple[np.ndarray, np.ndarray, list[str], np.ndarray]:
        """The defined mentions; each one's index among the long forms; those; and which need support."""
        rows, defined = (self.definition >= 0).nonzero()[0], self.mentioned.documents.long_forms
        kinds, kind = np.unique(defined.kind[self.definition[rows]], return_inverse=True)
        return rows, kind, [defined.written[at] for at in (kinds // 2).tolist()], kinds % 2 == 1

    @cached_property
    def _found(self) -> tuple[np.ndarray, np.ndarray]:
        contexts, documents = self.mentioned, self.mentioned.documents
        defining, spans = np.where(self.defines, self.definition, -1), documents.long_forms.tokens
        usual = np.full(len(contexts), _spelling(contexts.term)) if self.usual is None else self.usual
        return _occurrences(
            documents.tokens, contexts.mentions, contexts.discourse_starts, defining, spans, usual
        )

    @cached_property
    def contexts(self) -> Contexts:
        """Of the occurrences, in the same discourses. Its mentions have no offsets, only tokens."""
        head, first, last, _ = self._found[0]
        mentions, unset = self.mentioned.mentions, np.zeros(len(head), np.int32)
        everywhere = Mentions(
            mentions.term[head], mentions.doc[head], unset, unset, unset, unset, first, last
        )
        return Contexts(self.mentioned.term, self.mentioned.documents, everywhere)

    @property
    def form(self) -> np.ndarray:
        """A number for the way each occurrence is written, or 0 for the usual way."""
        return self._found[0][3]

    @property
    def of_mention(self) -> np.ndarray:
        """Each mention's row among the occurrences."""
        return self._found[1]

    @cached_property
    def beside(self) -> np.ndarray:
        """Each occurrence's words at `NEIGHBOUR_POSITIONS`."""
        return neighbours(self.contexts, NEIGHBOUR_POSITIONS)

    @cached_property
    def clues(self) -> Clues:
        adjacent = self.beside[self.of_mention, :2] * 2 + np.arange(2, dtype=np.int32)
        defined = self.mentioned.documents.long_forms
        kind = np.append(defined.kind, -1)[self.definition]
        return Clues(self.mentioned.discourse, adjacent, self.defines, kind, defined.written)
