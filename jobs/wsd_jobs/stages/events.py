"""Records to documents. Revisions are resolved on keys alone, so no text is shuffled."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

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


def _record_ids(records: pa.RecordBatch | pa.Table) -> pa.Array:
    return pc.binary_join_element_wise(records["key"].cast("string"), records["position"].cast("string"), " ")


def arrived(records: Rows, events: Rows, keys: Collection[int]) -> Rows:
    """The new documents among the records of the files with these keys."""
    dropped = ~_HAS_ARRIVED & pc.field("key").isin(list(keys))
    if ids := Ids(_record_ids(events.where(lambda _: dropped).collect("key", "position"))):
        records = records.where(lambda batch: ids.find(_record_ids(batch)).is_null())
    return records.select(DOCUMENTS)


def gone(events: Rows) -> Ids:
    """The earlier documents that were revised or deleted."""
    return Ids(events.where(lambda _: pc.field("was_document") & ~_IS_DOCUMENT).collect("doc_id")["doc_id"])
