"""Files to records, and records to documents."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from wsd_core.errors import InputError
from wsd_core.reading.corpus import RECORDS, read_records
from wsd_core.text.hashing import hash_strings
from wsd_jobs.rows import Batches, Ids, Rows
from wsd_jobs.storage.files import EXACT_PATHS, is_local
from wsd_jobs.storage.inputs import InputFile

# `file` is the file's place in the order of events, and `content` a hash of a user's own text.
FILE_RECORDS = pa.schema([*RECORDS, ("key", pa.int64()), ("file", pa.int32()), ("content", pa.int64())])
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
        n, is_own = len(batch), batch["version"].null_count > 0
        content = hash_strings(batch["text"]).view(np.int64) if is_own else pa.nulls(n, pa.int64())
        source = pa.repeat(file.key, n), pa.repeat(pa.scalar(number, pa.int32()), n)
        yield pa.record_batch([*batch.columns, *source, content], schema=FILE_RECORDS)


def _read_local(spark: SparkSession, files: dict[int, InputFile], columns: Mapping[str, str]) -> Rows:
    """Workers stream the files themselves, so a file may have any size."""
    tasks: list[list[int]] = [[]]
    size = 0
    for number, file in files.items():
        if size >= TASK_BYTES:
            tasks.append([])
            size = 0
        tasks[-1].append(number)
        size += file.size

    def read(task: int) -> Batches:
        for number in tasks[task]:
            try:
                with open(files[number].path, "rb") as stream:  # noqa: PTH123
                    yield from _records(files[number], number, stream, columns)
            except OSError as error:
                raise InputError(f"{files[number].path}: {error.strerror or error}") from None

    return Rows.from_tasks(spark, len(tasks), read, FILE_RECORDS)


def _read_remote(spark: SparkSession, files: dict[int, InputFile], columns: Mapping[str, str]) -> Rows:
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
    contents = reader.load([file.path for file in files.values()]).select("path", "content")
    return Rows.of(contents).map(read, FILE_RECORDS)


def read_files(spark: SparkSession, files: Sequence[InputFile], columns: Mapping[str, str]) -> list[Rows]:
    """The `FILE_RECORDS` of the local files, and of the others."""
    local = {number: file for number, file in enumerate(files) if is_local(file.path)}
    remote = {number: file for number, file in enumerate(files) if number not in local}
    return [
        read(spark, some, columns) for read, some in ((_read_local, local), (_read_remote, remote)) if some
    ]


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


def gone(events: DataFrame) -> Ids:
    replaced = events.where(F.col("was_document") & F.col("reason").isNotNull())
    return Ids(replaced.select("doc_id").toArrow()["doc_id"])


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


def _record_ids(records: pa.RecordBatch | pa.Table, file: str) -> pa.Array:
    return pc.binary_join_element_wise(records[file].cast("string"), records["position"].cast("string"), " ")


def documents(records: Rows, dropped: DataFrame, file: str = "file") -> Rows:
    """`file` names the column that tells the files apart in both."""
    if ids := Ids(_record_ids(dropped.select(file, "position").toArrow(), file)):
        records = records.where(lambda batch: ids.find(_record_ids(batch, file)).is_null())
    return records.select(DOCUMENTS)
