"""Tie mentions to the definitions in their own documents."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from wsd_core.text.buffers import utf8_buffers
from wsd_core.text.hashing import BASIS, hash_bytes

PLURAL = ord("s")


class ShortForms(NamedTuple):
    """The short forms of a table of definitions, in its order: by document and position."""

    doc: np.ndarray
    key: np.ndarray
    start: np.ndarray


@njit(cache=True)
def form_keys(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A hash of each span of bytes, equal for a form and its plural."""
    keys = np.empty(len(starts), np.uint64)
    for row, end in enumerate(ends):
        keys[row] = hash_bytes(
            data, starts[row], end - (end > starts[row] + 1 and data[end - 1] == PLURAL), BASIS
        )
    return keys


def _string_keys(forms: pa.Array | pa.ChunkedArray) -> np.ndarray:
    data, offsets = utf8_buffers(forms)
    return form_keys(data, offsets[:-1].copy(), offsets[1:].copy())


def short_forms(definitions: pa.Table) -> ShortForms:
    doc, start = (definitions[column].to_numpy().astype(np.int32) for column in ("doc", "short_start"))
    return ShortForms(doc, _string_keys(definitions["short_form"]), start)


@njit(cache=True)
def nearest_rows(defined: ShortForms, doc: np.ndarray, start: np.ndarray, key: np.ndarray) -> np.ndarray:
    """For each mention, the row of the last definition of its form up to it, else of the next, else -1."""
    nearest, row = np.full(len(doc), -1), 0
    for at in range(len(doc)):
        if at and doc[at] == doc[at - 1] and key[at] == key[at - 1] and start[at] >= start[at - 1]:
            nearest[at] = nearest[at - 1]  # Carry on from there, so that a long document is read once.
        else:
            row, high = 0, len(defined.doc)
            while row < high:  # Bisect by hand: Numba takes seconds to compile NumPy's.
                middle = (row + high) // 2
                row, high = (middle + 1, high) if defined.doc[middle] < doc[at] else (row, middle)
        while row < len(defined.doc) and defined.doc[row] == doc[at]:
            if nearest[at] >= 0 and defined.start[row] > start[at]:
                break
            if defined.key[row] == key[at]:
                nearest[at] = row
            row += 1
    return nearest


def nearest_definitions(
    definitions: pa.Table, doc: np.ndarray, start: np.ndarray, forms: pa.Array
) -> np.ndarray:
    """`nearest_rows`, from a table of definitions and the mentions as they are written."""
    return nearest_rows(
        short_forms(definitions), doc.astype(np.int32), start.astype(np.int32), _string_keys(forms)
    )
