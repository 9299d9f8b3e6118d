"""Split texts into tokens: runs of letters and digits, and single symbols.

Section labels ("METHODS:") and NLM's truncation notice give no tokens, so they are neither mentions
nor context. Positions here count bytes; `offsets.py` converts them for users.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from wsd_core.compiling import inlined, kernel
from wsd_core.text.buffers import Texts, strings_from_buffers, utf8_buffers
from wsd_core.text.characters import (
    GLUED,
    INNER_UPPER,
    LETTER,
    LOWER,
    NEW_LINE,
    SPACE,
    SYMBOL,
    UPPER,
    WORD,
    character_tables,
)
from wsd_core.text.hashing import BASIS, HashTable, extend, index_table, lookup
from wsd_core.text.word_lists import SECTION_JOINERS, SECTION_WORDS

LONGEST_TOKEN = 255  # bytes; a longer one is hashed whole, but its size is capped


class Tokens(NamedTuple):
    """Document `d` has the tokens `offsets[d]:offsets[d + 1]`."""

    data: np.ndarray  # the texts' UTF-8
    text_offsets: np.ndarray
    offsets: np.ndarray
    hash: np.ndarray  # of the case-folded token
    start: np.ndarray  # bytes from the start of the document
    size: np.ndarray
    shape: np.ndarray  # the bits of `characters.py`


def word_hashes(words: list[str]) -> np.ndarray:
    """The hashes that the tokenizer gives to lower-case words or symbols."""
    hashes = []
    with np.errstate(over="ignore"):
        for word in words:
            state = BASIS
            for character in word:
                state = extend.py_func(state, ord(character))
            hashes.append(state)
    return np.array(hashes, np.uint64)


COLON, OPEN, CLOSE, STOP, QUESTION, HYPHEN, ABSTRACT, TRUNCATED = word_hashes(
    [":", "(", ")", ".", "?", "-", "abstract", "truncated"]
)
LOWER_A, LOWER_Z, BLANK = b"az "
N_JOINERS = len(SECTION_JOINERS)


@kernel
def _section_label_start(
    hashes: np.ndarray, shapes: np.ndarray, first: int, colon: int, sections: HashTable
) -> int:
    """Where the label that ends at `colon` starts, or -1. "COPD: a review" has no section word."""
    has_section_word, all_known, all_capitals = False, True, True
    for at in range(colon - 1, max(first, colon - 8) - 1, -1):
        known = lookup(sections, hashes[at])
        has_section_word |= known >= N_JOINERS
        all_known &= known >= 0
        all_capitals &= not shapes[at] & LOWER and (known >= 0 or shapes[at] & UPPER > 0)
        if not (all_known or all_capitals):
            break
        if at == first or shapes[at] & NEW_LINE or hashes[at - 1] in (STOP, CLOSE, QUESTION):
            return at if has_section_word and shapes[at] & UPPER else -1
    return -1


@kernel
def _truncation_notice_start(hashes: np.ndarray, first: int, close: int) -> int:
    for at in (close - 3, close - 6):
        if at >= first and hashes[at + 2] == TRUNCATED and hashes[at + 1] == ABSTRACT and hashes[at] == OPEN:
            return at
    return -1


@inlined
def _read_character(
    data: np.ndarray, at: int, classes: np.ndarray, folded: np.ndarray
) -> tuple[int, int, int]:
    """The class, folded code point and width in bytes of the character at `at`."""
    code = np.int64(data[np.uint64(at)])
    width = 1
    if code >= 0xC0:
        width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0xFF >> (width + 1)
        for following in range(at + 1, at + width):
            code = code << 6 | data[following] & 0x3F
        if width == 4:
            is_pictograph = 0x1F000 <= code < 0x20000
            return SYMBOL if is_pictograph else WORD | LETTER, code, width  # type: ignore[return-value]
    return np.int64(classes[np.uint64(code)]), np.int64(folded[np.uint64(code)]), width  # type: ignore[return-value]


@kernel
def _tokenize(tokens: Tokens, classes: np.ndarray, folded: np.ndarray, sections: HashTable) -> None:
    data, text_offsets, offsets, hashes, starts, sizes, shapes = tokens
    count = 0
    for document in range(len(text_offsets) - 1):
        base, end = text_offsets[document], text_offsets[document + 1]
        at, gap = base, 0
        while at < end:
            kind, code, width = _read_character(data, at, classes, folded)
            start = at
            at += width
            if kind & SPACE:
                gap = gap & NEW_LINE | kind & NEW_LINE
                continue
            state, inner = extend(BASIS, code), 0
            if kind & WORD:
                while at < end:
                    byte = data[np.uint64(at)]
                    if LOWER_A <= byte <= LOWER_Z:  # most characters
                        state, inner, at = extend(state, byte), inner | LETTER | LOWER, at + 1
                        continue
                    if byte == BLANK:
                        break
                    following, code, width = _read_character(data, at, classes, folded)
                    if not following & WORD:
                        break
                    state = extend(state, code)
                    inner |= following
                    at += width
            hashes[count], starts[count], sizes[count] = state, start - base, min(at - start, LONGEST_TOKEN)
            shapes[count] = kind | inner | gap | (INNER_UPPER if inner & UPPER else 0)
            dropped_from = -1
            if state == COLON:
                dropped_from = _section_label_start(hashes, shapes, offsets[document], count, sections)
            elif state == CLOSE:
                dropped_from = _truncation_notice_start(hashes, offsets[document], count)
            count, gap = (count + 1, GLUED) if dropped_from < 0 else (dropped_from, NEW_LINE)
            if at < end and data[np.uint64(at)] == BLANK:
                at, gap = at + 1, gap & NEW_LINE
        offsets[document + 1] = count


@cache
def _section_table() -> HashTable:
    return index_table(word_hashes([*SECTION_JOINERS, *SECTION_WORDS]))


def tokenize(texts: Texts) -> Tokens:
    data, text_offsets = utf8_buffers(texts)
    # One token a byte at most; the pages that aren't written to cost nothing.
    room, offsets = text_offsets[-1] - text_offsets[0], np.zeros(len(text_offsets), np.int64)
    columns = [np.empty(room, kind) for kind in (np.uint64, np.int32, np.uint8, np.uint8)]
    _tokenize(Tokens(data, text_offsets, offsets, *columns), *character_tables(), _section_table())
    return Tokens(data, text_offsets, offsets, *[column[: offsets[-1]] for column in columns])


@njit(cache=True)
def _gather(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.zeros(len(starts) + 1, np.int64)
    for row in range(len(starts)):
        offsets[row + 1] = offsets[row] + ends[row] - starts[row]
    gathered = np.empty(offsets[-1], np.uint8)
    for row in range(len(starts)):
        for step in range(ends[row] - starts[row]):
            gathered[offsets[row] + step] = data[starts[row] + step]
    return gathered, offsets


def span_texts(tokens: Tokens, doc: np.ndarray, start: np.ndarray, end: np.ndarray) -> pa.Array:
    """The text of each span of bytes."""
    base = tokens.text_offsets[doc]
    return strings_from_buffers(*_gather(tokens.data, base + start, base + end))
