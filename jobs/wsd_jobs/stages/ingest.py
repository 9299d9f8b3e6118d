"""Files to records, and records to documents."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from wsd_core.errors import InputError
from wsd_core.reading.corpus import RECORDS, read_records
from wsd_jobs.stages.arrow import Batches, map_partitions
from wsd_jobs.storage.files import is_local
from wsd_jobs.storage.inputs import InputFile

FILE_RECORDS = RECORDS.append(pa.field("file", pa.int32()))  # the file's place in the order of events
DOCUMENTS = pa.schema({"doc_id": pa.string(), "text": pa.string(), "year": pa.int32()})
TASK_BYTES = 8 << 20  # Smaller files share a task.
CLASH = "id reused"


def _records(file: InputFile, number: int, stream: BinaryIO, columns: Mapping[str, str]) -> Batches:
    for batch in read_records(file.path, stream, file.checksum, columns):
        yield batch.append_column("file", pa.repeat(pa.scalar(number, pa.int32()), len(batch)))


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

    return map_partitions(spark.range(len(tasks), numPartitions=len(tasks)), read, FILE_RECORDS)


def _read_remote(spark: SparkSession, files: dict[int, InputFile], columns: Mapping[str, str]) -> DataFrame:
    """Only the JVM can reach these, and it hands over whole files, of at most 2 GB."""

    def read(batches: Iterator[pa.RecordBatch]) -> Batches:
        for batch in batches:
            for path, content in zip(batch["path"].to_pylist(), batch["content"], strict=True):
                number = numbers[unquote(urlsplit(path).path)]
                yield from _records(files[number], number, io.BytesIO(content.as_buffer()), columns)

    numbers = {re.sub(r"^[^:]*:(//[^/]*)?", "", file.path): number for number, file in files.items()}
    reader = spark.read.format("binaryFile").option("__globPaths__", "false")
    return map_partitions(reader.load([file.path for file in files.values()]), read, FILE_RECORDS)


def read_files(spark: SparkSession, files: Sequence[InputFile], columns: Mapping[str, str]) -> DataFrame:
    local = {number: file for number, file in enumerate(files) if is_local(file.path)}
    remote = {number: file for number, file in enumerate(files) if number not in local}
    frames = [
        read(spark, some, columns) for read, some in ((_read_local, local), (_read_remote, remote)) if some
    ]
    return frames[0].union(frames[1]) if frames[1:] else frames[0]


def dropped_records(records: DataFrame) -> DataFrame:
    """The records that give no document, each with its reason. Only keys are shuffled.

    The last event for a PMID and version wins, and then the highest version that is left. A user's own
    records have no version: their ids may only repeat with the same text.
    """
    event = F.struct("file", "position")
    of_id = Window.partitionBy("doc_id")
    own = F.col("version").isNull()
    keys = records.select(
        "doc_id", "version", "file", "position", "skipped", F.when(own, F.xxhash64("text")).alias("content")
    )
    has_text = F.col("skipped").isNull()
    last_of_version = own | (event == F.max(event).over(Window.partitionBy("doc_id", "version")))
    standing = keys.repartition("doc_id").withColumn("standing", last_of_version & has_text)
    precedence = F.struct("version", "file", "position", "content")
    ranked = standing.withColumn("winner", F.max(F.when(F.col("standing"), precedence)).over(of_id))
    same_text = F.col("content") == F.col("winner.content")
    reason = (
        F.when(~has_text, F.col("skipped"))
        .when(~F.col("standing"), "revised or deleted later")
        .when(~own, "older version")
        .when(same_text, "repeated")
        .otherwise(CLASH)
    )
    won = (F.col("file") == F.col("winner.file")) & (F.col("position") == F.col("winner.position"))
    return ranked.where(~F.col("standing") | ~won).select(
        "doc_id", "file", "position", reason.alias("reason"), "winner"
    )


def count_dropped(dropped: DataFrame, files: Sequence[InputFile]) -> dict[str, int]:
    """By reason. Refuses an id that two different texts have: keeping either would lose the other."""
    first = F.min(F.struct("file", "position", "doc_id", "winner")).alias("first")
    rows = dropped.groupBy("reason").agg(F.count("*").alias("n"), first).collect()
    for row in rows:
        if row.reason == CLASH:
            one, other = row.first, row.first.winner
            raise InputError(
                f"{files[one.file].path}, record {one.position}: the id {one.doc_id!r} is used again "
                f"for another text in {files[other.file].path}, record {other.position} "
                f"({row.n:,} such records in all); give each text its own id"
            )
    return dict(sorted((row.reason, row.n) for row in rows))


def documents(records: DataFrame, dropped: DataFrame) -> DataFrame:
    keys = ["file", "position"]
    return records.join(F.broadcast(dropped.select(keys)), keys, "left_anti").select(DOCUMENTS.names)
