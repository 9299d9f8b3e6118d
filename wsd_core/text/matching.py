"""Find the mentions of all terms in one pass: one table look-up a token, however many terms there are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from wsd_core.compiling import inlined, kernel
from wsd_core.errors import InputError
from wsd_core.text.characters import DIGIT, GLUED, INNER_UPPER, LOWER, UPPER, WORD
from wsd_core.text.hashing import BASIS, HashTable, extend, hash_bytes, index_table, lookup, mix
from wsd_core.text.offsets import covering_tokens, to_bytes, to_code_points
from wsd_core.text.terms import Term
from wsd_core.text.tokens import HYPHEN, Tokens, tokenize, word_hashes
from wsd_core.text.word_lists import GREEK_LETTERS

SPARE_SLOTS = 8192  # Nearly every look-up of a token misses, and misses are quickest in a sparse table.


class Mentions(NamedTuple):
    """Spans of a batch of documents, in order of document and position."""

    term: np.ndarray  # index in the list of terms
    doc: np.ndarray  # index in the batch
    start: np.ndarray  # code points
    end: np.ndarray
    start_byte: np.ndarray
    end_byte: np.ndarray
    first: np.ndarray  # the batch's tokens `first:last`
    last: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Mentions":
        return Mentions(*[column[rows] for column in self])


def given_mentions(
    tokens: Tokens, term: np.ndarray, doc: np.ndarray, start: np.ndarray, end: np.ndarray
) -> Mentions:
    """Mentions at spans that the user gave, in code points."""
    order = np.lexsort((term, end, start, doc))
    term, doc, start, end = (np.asarray(column, np.int32)[order] for column in (term, doc, start, end))
    low, high = to_bytes(tokens, doc, start, end)
    return Mentions(term, doc, start, end, low, high, *covering_tokens(tokens, doc, low, high))


class _Spellings(NamedTuple):
    """Every way of writing every term, sorted by key and then by precedence."""

    prefixes: HashTable  # the keys of each spelling's first 1, 2, ... tokens
    first_with_key: HashTable
    key: np.ndarray
    cased_key: np.ndarray  # 0 where any case matches
    term: np.ndarray
    greek: HashTable


@inlined
def _longer_key(key: np.uint64, token_hash: np.uint64, shape: int) -> np.uint64:
    return extend(mix(key), shape & GLUED) ^ token_hash


@kernel
def _cased_key(tokens: Tokens, base: int, first: int, last: int) -> np.uint64:
    key = BASIS
    for at in range(first, last):
        if tokens.shape[at] & WORD:
            start = base + tokens.start[at]
            key = hash_bytes(tokens.data, start, start + tokens.size[at], key)
    return key


@njit(cache=True)
def _spelling_keys(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    prefixes = tokens.hash.copy()
    cased = np.empty(len(tokens.offsets) - 1, np.uint64)
    for row in range(len(cased)):
        first, last = tokens.offsets[row], tokens.offsets[row + 1]
        for at in range(first + 1, last):
            prefixes[at] = _longer_key(prefixes[at - 1], tokens.hash[at], tokens.shape[at])
        cased[row] = _cased_key(tokens, tokens.text_offsets[row], first, last)
    return prefixes, cased


@kernel
def _makes_another_name(tokens: Tokens, hyphen: int, partner: int, greek: HashTable) -> bool:
    """Is `partner` a number, a letter or a symbol, joined to the mention by the token `hyphen`?"""
    shape, size = tokens.shape[partner], tokens.size[partner]
    glued = tokens.shape[hyphen] & tokens.shape[hyphen + 1] & GLUED
    if tokens.hash[hyphen] != HYPHEN or not glued or not shape & WORD:
        return False
    if shape & DIGIT or lookup(greek, tokens.hash[partner]) >= 0:
        return True
    if shape & INNER_UPPER:
        return bool(shape & LOWER or size < 7)  # "GM-CSF", but not "PD-RELATED" in a title in capitals
    return size < (3 if shape & UPPER else 2)


@kernel
def _term_spelled(tokens: Tokens, base: int, first: int, last: int, key: np.uint64, known: _Spellings) -> int:
    row = lookup(known.first_with_key, key)
    while 0 <= row < len(known.key) and known.key[row] == key:
        if known.cased_key[row] == 0 or known.cased_key[row] == _cased_key(tokens, base, first, last):
            return known.term[row]
        row += 1
    return -1


@kernel
def _find(tokens: Tokens, known: _Spellings, compounds: np.ndarray, found: np.ndarray) -> int:
    """Fill rows of term, document, first token and last token, and count them and the compounds."""
    count = 0
    hashes, prefixes = tokens.hash, known.prefixes
    for doc in range(len(tokens.offsets) - 1):
        low, high = tokens.offsets[doc], tokens.offsets[doc + 1]
        free_from = low
        for first in range(low, high):
            if lookup(prefixes, hashes[first]) < 0 or first < free_from:
                continue
            best = compound = -1
            key, last = hashes[first], first + 1
            while True:
                term = _term_spelled(tokens, tokens.text_offsets[doc], first, last, key, known)
                if term >= 0:
                    if (
                        first - 2 >= low and _makes_another_name(tokens, first - 1, first - 2, known.greek)
                    ) or (last + 1 < high and _makes_another_name(tokens, last, last + 1, known.greek)):
                        compound = term
                    else:
                        best, free_from = term, last
                if last == high:
                    break
                key = _longer_key(key, hashes[last], tokens.shape[last])
                last += 1
                if lookup(prefixes, key) < 0:
                    break
            if best >= 0:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = (
                    best,
                    doc,
                    first,
                    free_from,
                )
                count += 1
            elif compound >= 0:
                compounds[compound] += 1
    return count


class Matcher:
    """Finds whole-token mentions. The longest listed term wins, then the exact one."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = list(terms)
        rows = sorted(
            (
                bool(plural),
                not term.matches_by_case(spelling),
                spelling != term.name,
                spelling + plural,
                index,
            )
            for index, term in enumerate(terms)
            for spelling in (term.name, *term.aliases)
            for plural in (("", "s") if spelling[-1:].isalnum() and not spelling.isdigit() else ("",))
        )
        tokens = tokenize([row[3] for row in rows])
        for row in np.flatnonzero(np.diff(tokens.offsets) == 0):
            raise InputError(f"the term {rows[row][3]!r} can't be searched for: it has no word or symbol")
        prefixes, cased = _spelling_keys(tokens)
        cased[np.array([row[1] for row in rows], bool)] = 0
        keys = prefixes[tokens.offsets[1:] - 1]
        order = np.argsort(keys, kind="stable")
        greek_letters = [*GREEK_LETTERS, *map(chr, range(ord("α"), ord("ω") + 1))]
        self._known = _Spellings(
            index_table(prefixes, SPARE_SLOTS),
            index_table(keys[order]),
            keys[order],
            cased[order],
            np.array([row[4] for row in rows], np.int64)[order],
            index_table(word_hashes(greek_letters)),
        )

    def find(self, tokens: Tokens, compounds: np.ndarray | None = None) -> Mentions:
        """The mentions. Matches within another name ("PD-L1") are counted, by term, in `compounds`."""
        if compounds is None:
            compounds = np.zeros(len(self.terms), np.int64)
        found = np.empty((len(tokens.hash), 4), np.int64)
        term, doc, first, last = found[: _find(tokens, self._known, compounds, found)].T.copy()
        start, end = tokens.start[first], tokens.start[last - 1] + tokens.size[last - 1]
        low, high = to_code_points(tokens, doc, start, end)
        return Mentions(term.astype(np.int32), doc.astype(np.int32), low, high, start, end, first, last)
