"""Finds the abbreviation definitions in a column of texts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from wsd_core.definitions.alignment import MAX_LETTERS
from wsd_core.definitions.brackets import read_bracket
from wsd_core.definitions.characters import CLOSE, NEWLINE, OPEN, fold, fold_table
from wsd_core.text.buffers import Texts, utf8_buffers

DEFINITIONS = pa.schema(
    [
        ("doc", pa.int32()),
        ("short_form", pa.string()),
        ("long_form", pa.string()),
        ("short_start", pa.int32()),
        ("short_end", pa.int32()),
        ("long_start", pa.int32()),
        ("long_end", pa.int32()),
        ("needs_support", pa.bool_()),
    ]
)
MARGIN = 4  # newlines round the folded text, which spare the rules any bounds checks
MAX_DEPTH = 16


def find_definitions(texts: Texts) -> pa.Table:
    """One row a definition, by document and then by the short form's position.

    Offsets count code points. `needs_support` marks a short form before a number, as in
    "home care (HR, 0.84)": trust it only if the corpus has the same pair elsewhere.
    """
    data, offsets = utf8_buffers(texts)
    rows = _scan_all(data, offsets)
    doc, *spans, needs_support = np.ascontiguousarray(rows[np.lexsort((rows[:, 1], rows[:, 0]))].T)
    short_forms = _slices(data, offsets, doc, spans[0], spans[1])
    long_forms = _slices(data, offsets, doc, spans[2], spans[3])
    columns = [doc, short_forms, long_forms, *spans, needs_support.astype(bool)]
    return pa.Table.from_arrays(columns, schema=DEFINITIONS)


def support_keys(definitions: pa.RecordBatch) -> pa.Array:
    """Equal for definitions that differ only in a plural, or in the long form's case."""
    forms = definitions["short_form"], pc.utf8_lower(definitions["long_form"])
    return pc.binary_join_element_wise(*(pc.utf8_rtrim(form, "s") for form in forms), "\n")


def _scan_all(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    text = np.full(np.diff(offsets).max(initial=0) + 2 * MARGIN, NEWLINE, np.uint8)
    letters, costs = np.empty(MAX_LETTERS + 1, np.uint8), np.empty((3, MAX_LETTERS + 1), np.int64)
    marks, stack = np.empty(len(text), np.int32), np.empty(MAX_DEPTH, np.int64)
    room = 16 + (offsets[-1] - offsets[0]) // 128
    while True:
        rows = np.empty((room, 6), np.int32)
        found = _scan(data, offsets, fold_table(), text, marks, stack, letters, costs, rows)
        if found <= room:
            return rows[:found]
        room = found


@njit(cache=True, nogil=True)
def _scan(
    data: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    text: np.ndarray,
    marks: np.ndarray,
    stack: np.ndarray,
    letters: np.ndarray,
    costs: np.ndarray,
    rows: np.ndarray,
) -> int:
    """Counts the definitions, and writes as many as fit in `rows`.

    `stack` is a ring of the latest opening brackets, so that any number may stay unclosed.
    """
    found = 0
    for doc in range(len(offsets) - 1):
        size, n_marks = fold(data[offsets[doc] : offsets[doc + 1]], table, text[MARGIN:], marks)
        for at in range(MARGIN + size, size + 2 * MARGIN):
            text[at] = NEWLINE
        depth = waiting = 0
        for mark in range(n_marks):
            at = MARGIN + marks[mark]
            byte = text[np.uint64(at)]
            if byte == OPEN:
                stack[depth % MAX_DEPTH] = at
                depth, waiting = depth + 1, min(waiting + 1, MAX_DEPTH)
            elif byte == NEWLINE:
                waiting = 0
            elif byte == CLOSE and waiting:
                depth, waiting = depth - 1, waiting - 1
                definition = read_bracket(text, stack[depth % MAX_DEPTH], at, letters, costs)
                if definition[0] >= 0 and found < len(rows):
                    rows[found, 0], rows[found, 5] = doc, definition[4]
                    for column in range(4):
                        rows[found, column + 1] = definition[column] - MARGIN
                found += definition[0] >= 0
    return found


def _slices(
    data: np.ndarray, offsets: np.ndarray, doc: np.ndarray, start: np.ndarray, end: np.ndarray
) -> pa.Array:
    """The text of some spans, which come in the order of their documents."""
    copied = np.empty(4 * int((end - start).sum()), np.uint8)
    bounds = np.zeros(len(doc) + 1, np.int32)
    _copy_spans(data, offsets, doc, start, end, copied, bounds)
    return pa.StringArray.from_buffers(
        len(doc), pa.py_buffer(bounds), pa.py_buffer(copied[: bounds[-1]].copy())
    )


@njit(cache=True, nogil=True)
def _copy_spans(
    data: np.ndarray,
    offsets: np.ndarray,
    doc: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    copied: np.ndarray,
    bounds: np.ndarray,
) -> None:
    at = point = size = 0
    for row in range(len(doc)):
        if row == 0 or doc[row] != doc[row - 1]:
            at, point = offsets[doc[row]], 0
        while point > start[row]:
            at -= 1
            point -= data[at] & 0xC0 != 0x80
        while point < start[row] or data[at] & 0xC0 == 0x80:
            # No code point is shorter than a byte, so this stride can't overshoot.
            stride = data[at : at + max(start[row] - point, 1)]
            for index in range(len(stride)):
                point += stride[index] & 0xC0 != 0x80
            at += len(stride)
        while point < end[row] or (at < len(data) and data[at] & 0xC0 == 0x80):
            point += data[at] & 0xC0 != 0x80
            copied[size] = data[at]
            at, size = at + 1, size + 1
        bounds[row + 1] = size
