"""Tie mentions to the definitions in their own documents."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.text.hashing import hash_strings


def _keys(doc: np.ndarray, forms: pa.Array) -> np.ndarray:
    """Equal for a short form and its plural in one document."""
    return hash_strings(pc.utf8_rtrim(forms, "s")) + doc.astype(np.uint64)


def nearest_definitions(
    definitions: pa.Table, doc: np.ndarray, start: np.ndarray, forms: pa.Array
) -> np.ndarray:
    """For each mention, the row of the last definition of its form up to it, else of the next, else -1."""
    if len(definitions) == 0:
        return np.full(len(doc), -1)
    defined = _keys(definitions["doc"].to_numpy(), definitions["short_form"].combine_chunks())
    group = np.unique(np.r_[defined, _keys(doc, forms)], return_inverse=True)[1].astype(np.int64)
    places = group << 32 | np.r_[definitions["short_start"].to_numpy(), start]
    order = np.argsort(places[: len(defined)], kind="stable")
    after = np.searchsorted(places[order], places[len(defined) :], side="right")
    before, after = order[np.maximum(after - 1, 0)], order[np.minimum(after, len(order) - 1)]
    own = group[len(defined) :]
    return np.where(group[before] == own, before, np.where(group[after] == own, after, -1))
