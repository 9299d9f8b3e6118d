"""A doubtful definition counts only if the corpus has the same one beyond doubt."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.definitions.mining import support_keys
from wsd_jobs.rows import Batches, Ids, Rows

_KEYS = pa.schema({"key": pa.string()})


def doubtful(definitions: Rows, wanted: bool = True) -> Rows:
    return definitions.where(lambda _: pc.field("needs_support") == wanted)


def _keys(pieces: Sequence[Rows], among: Ids | None = None) -> Ids:
    def distinct(batches: Iterator[pa.RecordBatch]) -> Batches:
        found = map(support_keys, batches)
        kept = [keys if among is None else keys.filter(among.find(keys).is_valid()) for keys in found]
        yield pa.table({"key": pa.chunked_array(kept, pa.string()).unique()})

    return Ids(pa.concat_tables(rows.map(distinct, _KEYS).collect() for rows in pieces)["key"].unique())


def supported(doubted: Rows, sure: Sequence[Rows]) -> Rows:
    backed = _keys(sure, among=_keys([doubted]))
    return doubted.where(lambda batch: backed.find(support_keys(batch)).is_valid())
