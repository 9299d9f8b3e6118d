"""Where a term stands in its documents, for methods that read all the evidence there."""

from dataclasses import dataclass
from functools import cached_property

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
    term: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Columns of document, first token, last token and form; and each mention's place among them."""
    room = len(defining)
    for discourse in range(len(starts) - 1):
        doc = mentions.doc[starts[discourse]]
        room += tokens.offsets[doc + 1] - tokens.offsets[doc]
    found, of_mention, count = np.empty((4, room), np.int64), np.empty(len(defining), np.int64), 0
    usual = hash_bytes(term, 0, len(term), BASIS)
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
                    found[0, count], found[1, count], found[2, count], found[3, count] = (
                        doc,
                        token,
                        token + 1,
                        0,
                    )
                    count += 1
            if mention < tail:
                form = hash_bytes(
                    tokens.data, base + mentions.start_byte[mention], base + mentions.end_byte[mention], BASIS
                )
                found[0, count], found[1, count], found[2, count] = doc, first, last
                found[3, count] = 0 if form == usual else 1 + np.int64(form >> np.uint64(40))
                of_mention[mention], count, at = count, count + 1, max(at, last)
    return found[:, :count], of_mention


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The mentions, and any repeats of them that a list of given spans left out.

    An occurrence that defines the term covers the whole of "long form (TERM)". The long form is then no
    feature, and the words beside it are those that would stand beside the term alone.
    """

    mentioned: Contexts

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
        defining, term = (
            np.where(self.defines, self.definition, -1),
            np.frombuffer(contexts.term.encode(), np.uint8),
        )
        spans = documents.long_forms.tokens
        return _occurrences(
            documents.tokens, contexts.mentions, contexts.discourse_starts, defining, spans, term
        )

    @cached_property
    def contexts(self) -> Contexts:
        """Of the occurrences, in the same discourses. Its mentions have only `doc`, `first` and `last`."""
        doc, first, last, _ = self._found[0]
        unset = np.zeros(len(doc), np.int32)
        everywhere = Mentions(unset, doc.astype(np.int32), unset, unset, unset, unset, first, last)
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
