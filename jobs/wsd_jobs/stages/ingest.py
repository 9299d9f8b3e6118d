"""Files to records, and records to documents."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, urlsplit

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from wsd_core.errors import InputError
from wsd_core.reading.corpus import RECORDS, read_records
from wsd_jobs.stages.arrow import Batches, map_partitions
from wsd_jobs.storage.files import EXACT_PATHS, is_local
from wsd_jobs.storage.inputs import InputFile

_READ = RECORDS.append(pa.field("key", pa.int64())).append(pa.field("file", pa.int32()))
# `file` is the file's place in the order of events, and `content` a hash of a user's own text.
FILE_RECORDS = _READ.append(pa.field("content", pa.int64()))
# Every record ever read, without its text. It is a document unless it has a `reason`.
EVENTS = pa.schema(
    [field for field in FILE_RECORDS if field.name not in ("text", "year")]
    + [("reason", pa.string()), ("was_document", pa.bool_())]
    + [("winner", pa.struct({"file": pa.int32(), "position": pa.int64()}))]  # only where ids clash
)
DOCUMENTS = pa.schema({"doc_id": pa.string(), "text": pa.string(), "year": pa.int32()})
TASK_BYTES = 8 << 20  # Smaller files share a task.
CLASH = "id reused"


def _records(file: InputFile, number: int, stream: BinaryIO, columns: Mapping[str, str]) -> Batches:
    for batch in read_records(file.path, stream, file.checksum, columns):
        source = pa.repeat(file.key, len(batch)), pa.repeat(pa.scalar(number, pa.int32()), len(batch))
        yield pa.record_batch([*batch.columns, *source], schema=_READ)


def _read_local(spark: SparkSession, files: dict[int, InputFile], columns: Mapping[str, str]) -> DataFrame:
    """Workers stream the files themselves, so a file may have any size."""
    tasks: list[list[int]] = [[]]
    size = 0
    for number, file in files.items():
        if size >= TASK_BYTES:
            tasks.append([])
            size = 0
        tasks[-1].append(number)
        size += file.size

    def read(batches: Iterator[pa.RecordBatch]) -> Batches:
        for number in (n for batch in batches for task in batch["id"].to_pylist() for n in tasks[task]):
            try:
                with open(files[number].path, "rb") as stream:  # noqa: PTH123
                    yield from _records(files[number], number, stream, columns)
            except OSError as error:
                raise InputError(f"{files[number].path}: {error.strerror or error}") from None

    return map_partitions(spark.range(len(tasks), numPartitions=len(tasks)), read, _READ)


def _read_remote(spark: SparkSession, files: dict[int, InputFile], columns: Mapping[str, str]) -> DataFrame:
    """Only the JVM can reach these, and it hands over whole files, of at most 2 GB."""

    def read(batches: Iterator[pa.RecordBatch]) -> Batches:
        for batch in batches:
            for path, content in zip(batch["path"].to_pylist(), batch["content"], strict=True):
                number = numbers[unquote(urlsplit(path).path)]
                yield from _records(files[number], number, io.BytesIO(content.as_buffer()), columns)

    for file in files.values():
        if not file.size or file.path.rpartition("/")[2].startswith(("_", ".")):
            raise InputError(
                f"{file.path}: Spark would skip it, as it is empty or its name starts with _ or ."
            )
    numbers = {re.sub(r"^[^:]*:(//[^/]*)?", "", file.path): number for number, file in files.items()}
    reader = spark.read.format("binaryFile").options(**EXACT_PATHS)
    return map_partitions(reader.load([file.path for file in files.values()]), read, _READ)


def read_files(spark: SparkSession, files: Sequence[InputFile], columns: Mapping[str, str]) -> DataFrame:
    local = {number: file for number, file in enumerate(files) if is_local(file.path)}
    remote = {number: file for number, file in enumerate(files) if number not in local}
    frames = [
        read(spark, some, columns) for read, some in ((_read_local, local), (_read_remote, remote)) if some
    ]
    records = frames[0].union(frames[1]) if frames[1:] else frames[0]
    return records.withColumn("content", F.when(F.col("version").isNull(), F.xxhash64("text")))


def _contested(events: DataFrame) -> DataFrame:
    """The last event for a PMID and version wins, and then the highest version that is left.

    A user's own records have no version: their ids may only repeat with the same text.
    """
    event = F.struct("file", "position")
    own, has_text = F.col("version").isNull(), F.col("skipped").isNull()
    last_of_version = own | (event == F.max(event).over(Window.partitionBy("doc_id", "version")))
    standing = events.repartition("doc_id").withColumn("standing", last_of_version & has_text)
    precedence = F.when(F.col("standing"), F.struct("version", "file", "position", "content"))
    ranked = standing.withColumn("winner", F.max(precedence).over(Window.partitionBy("doc_id")))
    winner = F.struct("winner.file", "winner.position")
    reason = (
        F.when(~has_text, F.col("skipped"))
        .when(~F.col("standing"), "revised or deleted later")
        .when(event == winner, None)
        .when(~own, "older version")
        .when(F.col("content") == F.col("winner.content"), "repeated")
        .otherwise(CLASH)
    )
    decided = ranked.withColumns({"reason": reason, "winner": F.when(reason == CLASH, winner)})
    return decided.select(EVENTS.names)


def _with_reasons(events: DataFrame) -> DataFrame:
    """Most ids have one event, and those are spared the sorting."""
    repeated = events.groupBy("doc_id").count().where("count > 1").select("doc_id")
    lone = events.join(repeated, "doc_id", "left_anti").withColumn("reason", F.col("skipped"))
    contested = _contested(events.join(repeated, "doc_id", "left_semi"))
    return contested.unionByName(lone, allowMissingColumns=True)


def _events(records: DataFrame) -> DataFrame:
    return records.drop("text", "year").withColumn("was_document", F.lit(False))


def place_of_key(keys: Sequence[int]) -> Column:
    """-1 for a key that isn't listed."""
    return F.array_position(F.from_json(F.lit(json.dumps(keys)), "array<long>"), F.col("key")).cast("int") - 1


def resolve(records: DataFrame, earlier: DataFrame | None, keys: Sequence[int]) -> DataFrame:
    """The `EVENTS` of new records and of an earlier run, in the order of `keys`. No text is shuffled."""
    events = _events(records)
    if earlier is not None:
        known = earlier.withColumn("was_document", F.col("reason").isNull())
        events = events.union(known.select(events.columns))
    return _with_reasons(events.withColumn("file", place_of_key(keys)))


def dropped_records(records: DataFrame) -> DataFrame:
    """The `EVENTS` of the records that give no document."""
    return _with_reasons(_events(records)).where(F.col("reason").isNotNull())


def has_arrived() -> Column:
    return F.col("reason").isNull() & ~F.col("was_document")


def gone(events: DataFrame) -> DataFrame:
    return events.where(F.col("was_document") & F.col("reason").isNotNull()).select("doc_id")


def without(table: DataFrame, ids: DataFrame) -> DataFrame:
    return table.join(F.broadcast(ids), "doc_id", "left_anti").select(table.columns)


class Tally(NamedTuple):
    documents: int
    skipped: dict[str, int]  # by reason
    files: set[int]  # those that hold a document which has just arrived


def tally(events: DataFrame, files: Sequence[InputFile]) -> Tally:
    """Refuses an id that two different texts have: keeping either would lose the other."""
    rows = events.groupBy("reason", F.when(has_arrived(), F.col("file")).alias("file")).count().collect()
    skipped = {reason: n for reason, _, n in rows if reason}
    if CLASH in skipped:
        one = events.where(F.col("reason") == CLASH).orderBy("file", "position").take(1)[0]
        raise InputError(
            f"{files[one.file].path}, record {one.position}: the id {one.doc_id!r} is used again "
            f"for another text in {files[one.winner.file].path}, record {one.winner.position} "
            f"({skipped[CLASH]:,} such records in all); give each text its own id"
        )
    n_documents = sum(n for reason, _, n in rows if not reason)
    return Tally(n_documents, dict(sorted(skipped.items())), {row.file for row in rows} - {None})


def count_dropped(dropped: DataFrame, files: Sequence[InputFile]) -> dict[str, int]:
    return tally(dropped, files).skipped


def documents(records: DataFrame, dropped: DataFrame, file: str = "file") -> DataFrame:
    """`file` names the column that tells the files apart in both frames."""
    keys = [file, "position"]
    return records.join(F.broadcast(dropped.select(keys)), keys, "left_anti").select(DOCUMENTS.names)
