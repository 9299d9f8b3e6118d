"""Records to documents. Revisions are resolved on keys alone, so no text is shuffled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.errors import InputError
from wsd_core.reading.revisions import CLASH, with_reasons
from wsd_core.text.hashing import hash_strings
from wsd_jobs.rows import Batches, Ids, Rows, Shuffle
from wsd_jobs.stages.ingest import DOCUMENTS, FILE_RECORDS
from wsd_jobs.storage.inputs import InputFile

KEYS = pa.schema([field for field in FILE_RECORDS if field.name not in ("text", "year")])
_PLACED = [*KEYS, ("file", pa.int32()), ("was_document", pa.bool_())]  # `file` is a place among the files.
_ROUTED = pa.schema([("partition", pa.int32()), *_PLACED])
# Every record ever read, without its text. It is a document unless it has a `reason`.
EVENTS = pa.schema(
    [*_PLACED, ("reason", pa.string()), ("winner", pa.struct({"file": pa.int32(), "position": pa.int64()}))]
)
_COUNTS = pa.schema({"reason": pa.string(), "file": pa.int32(), "count_all": pa.int64()})
PARTITION_BYTES = 256 << 20  # of input files, whose events are resolved in one task

_IS_DOCUMENT = pc.field("reason").is_null()
_HAS_ARRIVED = _IS_DOCUMENT & ~pc.field("was_document")


def resolve(pieces: Sequence[Rows], files: Sequence[InputFile], shuffle: Shuffle) -> Rows:
    """The `EVENTS` of new records and of an earlier run's events, in the order of `files`."""
    partitions = 1 + sum(file.size for file in files) // PARTITION_BYTES
    keys = pa.array([file.key for file in files], pa.int64())

    def route(batches: Iterator[pa.RecordBatch]) -> Batches:
        for batch in batches:
            is_known = "reason" in batch.schema.names
            yield pa.table(
                {name: batch[name] for name in KEYS.names}
                | {"partition": hash_strings(batch["doc_id"]) % partitions}
                | {"file": pc.index_in(batch["key"], keys)}
                | {"was_document": batch["reason"].is_null() if is_known else pa.repeat(False, len(batch))}
            )

    def decide(batches: Iterator[pa.RecordBatch]) -> Batches:
        if events := pa.Table.from_batches(batches, _ROUTED):
            yield with_reasons(events)

    return shuffle([rows.map(route, _ROUTED) for rows in pieces], partitions).map(decide, EVENTS)


class Tally(NamedTuple):
    documents: int
    skipped: dict[str, int]  # by reason
    files: set[int]  # those that hold a document which has just arrived


def _count(batches: Iterator[pa.RecordBatch]) -> Batches:
    for batch in batches:
        file = pc.if_else(pc.or_(batch["reason"].is_valid(), batch["was_document"]), None, batch["file"])
        groups = pa.table({"reason": batch["reason"], "file": file}).group_by(["reason", "file"], False)
        yield groups.aggregate([([], "count_all")])


def tally(events: Rows, files: Sequence[InputFile]) -> Tally:
    """Refuses an id that two different texts have: keeping either would lose the other."""
    rows, counts = events.map(_count, _COUNTS).collect().to_pylist(), Counter[str]()
    for row in rows:
        counts[row["reason"] or ""] += row["count_all"]
    if CLASH in counts:
        one = events.where(lambda _: pc.field("reason") == CLASH).frame.orderBy("file", "position").take(1)[0]
        raise InputError(
            f"{files[one.file].path}, record {one.position}: the id {one.doc_id!r} is used again "
            f"for another text in {files[one.winner.file].path}, record {one.winner.position} "
            f"({counts[CLASH]:,} such records in all); give each text its own id"
        )
    return Tally(counts.pop("", 0), dict(sorted(counts.items())), {row["file"] for row in rows} - {None})


def _record_numbers(records: pa.RecordBatch | pa.Table, keys: pa.Array) -> np.ndarray:
    return (
        pc.index_in(records["key"], keys).to_numpy().astype(np.int64) << 40 | records["position"].to_numpy()
    )


def arrived(records: Rows, events: Rows, file_keys: Sequence[int]) -> Rows:
    """The new documents among the records of these files. Every task is sent the numbers of the others."""
    keys = pa.array(file_keys, pa.int64())
    others = events.where(lambda _: ~_HAS_ARRIVED & pc.field("key").isin(keys)).collect("key", "position")
    dropped = np.sort(_record_numbers(others, keys))

    def is_kept(batch: pa.RecordBatch) -> pa.Array:
        numbers = _record_numbers(batch, keys)
        return pa.array(dropped[np.searchsorted(dropped[:-1], numbers)] != numbers)

    return (records.where(is_kept) if len(dropped) else records).select(DOCUMENTS)


def gone(events: Rows) -> Ids:
    """The earlier documents that were revised or deleted."""
    return Ids(events.where(lambda _: pc.field("was_document") & ~_IS_DOCUMENT).collect("doc_id")["doc_id"])
