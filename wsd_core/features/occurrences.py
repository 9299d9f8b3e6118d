"""Where a term stands in its documents, for methods that read all the evidence there."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numba import njit

from wsd_core.definitions.linking import nearest_definitions
from wsd_core.features.adjacent import form_columns, neighbours
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import NEIGHBOUR_POSITIONS
from wsd_core.text.characters import INNER_UPPER
from wsd_core.text.matching import Mentions, given_mentions
from wsd_core.text.tokens import CLOSE, HYPHEN, Tokens


class Occurrences(NamedTuple):
    """The mentions, and any repeats of them that a list of given spans left out.

    An occurrence that defines the term covers the whole of "long form (TERM)". The long form is then no
    feature, and the words beside it are those that would stand beside the term alone.
    """

    contexts: Contexts  # same discourses; only `doc`, `first` and `last` of its mentions are set
    beside: np.ndarray  # each occurrence's words at `NEIGHBOUR_POSITIONS`
    form: np.ndarray  # a number for the way each is written, or 0 for the usual way
    of_mention: np.ndarray  # each mention's row in `contexts`
    definition: np.ndarray  # each mention's nearest definition, as a row of `Documents.definitions`, or -1
    defines: np.ndarray  # whether the mention is the short form in that definition

    def long_forms(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        """The mentions that have a definition, its long form, and whether that needs support."""
        rows, definitions = (self.definition >= 0).nonzero()[0], self.contexts.documents.definitions
        if len(rows) == 0:
            return rows, [], np.zeros(0, bool)
        own = definitions.select(["long_form", "needs_support"]).take(self.definition[rows])
        return rows, own["long_form"].to_pylist(), own["needs_support"].to_numpy()


@njit(cache=True)
def _with_repeats(
    tokens: Tokens, starts: np.ndarray, mentions: Mentions, first: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of document, first token and last token; and each mention's row among them."""
    room = len(first)
    for doc in mentions.doc[starts[:-1]]:
        room += tokens.offsets[doc + 1] - tokens.offsets[doc]
    rows, of_mention, count = np.empty((room, 3), np.int64), np.empty(len(first), np.int64), 0
    for discourse in range(len(starts) - 1):
        head = starts[discourse]
        doc, like = mentions.doc[head], mentions.first[head]
        at, high = tokens.offsets[doc], tokens.offsets[doc + 1]
        for mention in range(head, starts[discourse + 1] + 1):
            is_tail = mention == starts[discourse + 1]
            for token in range(
                at, (high if is_tail else first[mention]) if mentions.last[head] == like + 1 else 0
            ):
                if (
                    tokens.hash[token] == tokens.hash[like]
                    and not (tokens.shape[token] ^ tokens.shape[like]) & INNER_UPPER
                    and tokens.hash[min(token + 1, high - 1)] != HYPHEN
                    and tokens.hash[max(token - 1, at)] != HYPHEN
                ):
                    rows[count, 0], rows[count, 1], rows[count, 2] = doc, token, token + 1
                    count += 1
            if not is_tail:
                rows[count, 0], rows[count, 1], rows[count, 2] = doc, first[mention], last[mention]
                of_mention[mention], count, at = count, count + 1, max(at, last[mention])
    return rows[:count], of_mention


def find_occurrences(contexts: Contexts) -> Occurrences:
    documents, mentions = contexts.documents, contexts.mentions
    definitions, tokens = documents.definitions, documents.tokens
    definition = nearest_definitions(definitions, mentions.doc, mentions.start, forms := documents.forms(mentions))
    first, last, defines = mentions.first.copy(), mentions.last.copy(), np.zeros(len(contexts), bool)
    if len(rows := np.flatnonzero(definition >= 0)):
        short_start, long_start, long_end = (
            definitions[column].to_numpy()[definition[rows]]
            for column in ("short_start", "long_start", "long_end")
        )
        here = short_start == mentions.start[rows]
        rows = rows[here]
        defines[rows] = True
        long_form = given_mentions(tokens, rows, mentions.doc[rows], long_start[here], long_end[here])
        rows = long_form.term
        first[rows], last[rows] = (
            np.minimum(first[rows], long_form.first),
            np.maximum(last[rows], long_form.last),
        )
        closed = tokens.hash[np.minimum(last[rows], tokens.offsets[mentions.doc[rows] + 1] - 1)] == CLOSE
        last[rows] += closed
    found, of_mention = _with_repeats(tokens, contexts.discourse_starts, mentions, first, last)
    doc, first, last = found.T.copy()
    unset = np.zeros(len(doc), np.int32)
    everywhere = Mentions(unset, doc.astype(np.int32), unset, unset, unset, unset, first, last)
    occurrences = Contexts(contexts.term, documents, everywhere)
    form = np.zeros(len(doc), np.int32)
    form[of_mention] = (1 + form_columns(contexts)) * pc.not_equal(forms, contexts.term).to_numpy(False)
    return Occurrences(
        occurrences, neighbours(occurrences, NEIGHBOUR_POSITIONS), form, of_mention, definition, defines
    )
