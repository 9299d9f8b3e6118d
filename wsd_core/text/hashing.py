"""64-bit hashes and an open-addressing table of them, for compiled code.

Words, terms and documents are compared by hash alone. Stored models hold these hashes, so changing
one of the functions changes the stored format.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from wsd_core.compiling import inlined, kernel
from wsd_core.text.buffers import Texts, utf8_buffers

BASIS = np.uint64(0xCBF29CE484222325)
PRIME = np.uint64(0x100000001B3)


@inlined
def extend(state: np.uint64, value: int | np.integer) -> np.uint64:
    """One step of FNV-1a."""
    return (state ^ np.uint64(value)) * PRIME


@inlined
def mix(value: np.uint64) -> np.uint64:
    """Spread every input bit over all output bits (the SplitMix64 finaliser)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def hash_bytes(data: np.ndarray, start: int, end: int, state: np.uint64) -> np.uint64:
    for at in range(start, end):
        state = extend(state, data[at])
    return mix(state)


@njit(cache=True)
def _hash_rows(data: np.ndarray, offsets: np.ndarray, seed: int) -> np.ndarray:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        hashes[row] = hash_bytes(data, offsets[row], offsets[row + 1], mix(extend(BASIS, seed)))
    return hashes


def hash_strings(strings: Texts, seed: int = 0) -> np.ndarray:
    return _hash_rows(*utf8_buffers(strings), seed)


class HashTable(NamedTuple):
    keys: np.ndarray
    values: np.ndarray  # -1 in an empty slot


@njit(cache=True)
def empty_table(entries: int) -> HashTable:
    size = 16
    while size < 3 * entries:
        size *= 2
    return HashTable(np.zeros(size, np.uint64), np.full(size, -1, np.int32))


@inlined
def slot_of(table: HashTable, key: np.uint64) -> int:
    """The slot that holds `key`, or the empty one where it belongs."""
    mask = len(table.keys) - 1
    slot = np.int64((key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask
    while table.values[np.uint64(slot)] >= 0 and table.keys[np.uint64(slot)] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@inlined
def lookup(table: HashTable, key: np.uint64) -> int:
    return table.values[np.uint64(slot_of(table, key))]


@njit(cache=True)
def index_table(keys: np.ndarray, spare: int = 0) -> HashTable:
    """Map each key to its first position in `keys`."""
    table = empty_table(len(keys) + spare)
    for position in range(len(keys)):
        slot = slot_of(table, keys[position])
        if table.values[slot] < 0:
            table.keys[slot], table.values[slot] = keys[position], position
    return table
