"""Convert positions within documents between bytes of UTF-8, code points and tokens."""

import numpy as np
from numba import njit

from wsd_core.text.tokens import Tokens


@njit(cache=True)
def _convert(tokens: Tokens, doc: np.ndarray, positions: np.ndarray, to_bytes: bool) -> np.ndarray:
    """Walks on from the previous position, so that sorted positions cost one pass over a document."""
    converted = np.empty(len(doc), np.int32)
    data = tokens.data
    byte = code_point = 0
    for row in range(len(doc)):
        base, end = tokens.text_offsets[doc[row]], tokens.text_offsets[doc[row] + 1]
        if row == 0 or doc[row] != doc[row - 1] or positions[row] < positions[row - 1]:
            byte = code_point = 0
        while base + byte < end and (code_point if to_bytes else byte) < positions[row]:
            lead = data[base + byte]
            byte += 1 if lead < 0xC0 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
            code_point += 1
        converted[row] = byte if to_bytes else code_point
    return converted


def to_code_points(tokens: Tokens, doc: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return _convert(tokens, doc.astype(np.int32), positions.astype(np.int32), False)


def to_bytes(tokens: Tokens, doc: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return _convert(tokens, doc.astype(np.int32), positions.astype(np.int32), True)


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
