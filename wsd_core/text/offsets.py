"""Convert positions within documents between bytes of UTF-8, code points and tokens."""

import numpy as np
from numba import njit

from wsd_core.text.tokens import Tokens


@njit(cache=True, inline="always")
def _characters(data: np.ndarray, start: int, end: int) -> int:
    count = 0
    for at in range(np.uint64(start), np.uint64(end)):
        count += data[at] & 0xC0 != 0x80
    return count


@njit(cache=True)
def _convert(tokens: Tokens, doc: np.ndarray, spans: np.ndarray, to_bytes: bool) -> None:
    """In place. Walks on from the previous position, so that sorted spans cost one pass over a document."""
    data = tokens.data
    byte = code_point = 0
    for row in range(len(doc)):
        base, end = tokens.text_offsets[doc[row]], tokens.text_offsets[doc[row] + 1]
        for side in range(2):
            position = spans[side, row]
            if (side == 0 and doc[row] != doc[row - 1]) or position < (code_point if to_bytes else byte):
                byte = code_point = 0
            # A character takes at least a byte, so a step of as many bytes as are missing never overshoots.
            while base + byte < end and (code_point if to_bytes else byte) < position:
                stop = min(base + byte + position - (code_point if to_bytes else byte), end)
                while stop < end and data[stop] & 0xC0 == 0x80:
                    stop += 1
                byte, code_point = stop - base, code_point + _characters(data, base + byte, stop)
            spans[side, row] = byte if to_bytes else code_point


def to_code_points(tokens: Tokens, doc: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The spans' starts and ends, as two rows."""
    _convert(tokens, doc.astype(np.int32), spans := np.array([start, end], np.int32), False)
    return spans


def to_bytes(tokens: Tokens, doc: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    _convert(tokens, doc.astype(np.int32), spans := np.array([start, end], np.int32), True)
    return spans


@njit(cache=True)
def covering_tokens(
    tokens: Tokens, doc: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each span of bytes, the range `first:last` of the tokens that overlap it."""
    first, last = np.empty(len(doc), np.int64), np.empty(len(doc), np.int64)
    for row in range(len(doc)):
        low, high = tokens.offsets[doc[row]], tokens.offsets[doc[row] + 1]
        at = first[row - 1] if row and doc[row] == doc[row - 1] and start[row] >= start[row - 1] else low
        while at < high and tokens.start[at] + tokens.size[at] <= start[row]:
            at += 1
        first[row] = at
        while at < high and tokens.start[at] < end[row]:
            at += 1
        last[row] = at
    return first, last
