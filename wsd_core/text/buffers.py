"""Views of an Arrow string column that compiled code can walk without copying."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

Texts: TypeAlias = Sequence[str] | pa.Array | pa.ChunkedArray


def as_strings(texts: Texts) -> pa.Array:
    """One contiguous column with 64-bit offsets."""
    if isinstance(texts, pa.ChunkedArray):
        return texts.cast(pa.large_string()).combine_chunks()
    if isinstance(texts, pa.Array):
        return texts.cast(pa.large_string())
    return pa.array(texts, pa.large_string())


def utf8_buffers(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """Read-only `(data, offsets)`: text `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`."""
    strings = as_strings(texts)
    _, offset_buffer, data_buffer = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, 8 * strings.offset)
    data = np.frombuffer(data_buffer or b"", np.uint8)
    # Numba compiles a function once for writable arrays and again for read-only ones.
    data.flags.writeable = offsets.flags.writeable = False
    return data, offsets


def strings_from_buffers(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """The inverse of `utf8_buffers`."""
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))
