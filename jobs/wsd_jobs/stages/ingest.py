"""Files to records."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from wsd_core.errors import InputError
from wsd_core.reading.corpus import RECORDS, read_records
from wsd_core.text.hashing import hash_strings
from wsd_jobs.rows import Batches, Rows
from wsd_jobs.storage.files import EXACT_PATHS, is_local
from wsd_jobs.storage.inputs import InputFile

# `key` tells the files apart, and `content` is a hash of a user's own text.
FILE_RECORDS = pa.schema([*RECORDS, ("key", pa.int64()), ("content", pa.int64())])
DOCUMENTS = pa.schema({"doc_id": pa.string(), "text": pa.string(), "year": pa.int32()})
TASK_BYTES = 8 << 20  # Smaller files share a task.


def _records(file: InputFile, stream: BinaryIO, columns: Mapping[str, str]) -> Batches:
    for batch in read_records(file.path, stream, file.checksum, columns):
        n, is_own = len(batch), batch["version"].null_count > 0
        content = hash_strings(batch["text"]).view(np.int64) if is_own else pa.nulls(n, pa.int64())
        yield pa.record_batch([*batch.columns, pa.repeat(file.key, n), content], schema=FILE_RECORDS)


def _read_local(spark: SparkSession, files: list[InputFile], columns: Mapping[str, str]) -> Rows:
    """Workers stream the files themselves, so a file may have any size."""
    tasks: list[list[InputFile]] = [[]]
    size = 0
    for file in files:
        if size >= TASK_BYTES:
            tasks.append([])
            size = 0
        tasks[-1].append(file)
        size += file.size

    def read(task: int) -> Batches:
        for file in tasks[task]:
            try:
                with open(file.path, "rb") as stream:  # noqa: PTH123
                    yield from _records(file, stream, columns)
            except OSError as error:
                raise InputError(f"{file.path}: {error.strerror or error}") from None

    return Rows.from_tasks(spark, len(tasks), read, FILE_RECORDS)


def _read_remote(spark: SparkSession, files: list[InputFile], columns: Mapping[str, str]) -> Rows:
    """Only the JVM can reach these, and it hands over whole files, of at most 2 GB."""

    def read(batches: Iterator[pa.RecordBatch]) -> Batches:
        for batch in batches:
            for path, content in zip(batch["path"].to_pylist(), batch["content"], strict=True):
                file = by_path[unquote(urlsplit(path).path)]
                yield from _records(file, io.BytesIO(content.as_buffer()), columns)

    for file in files:
        if not file.size or file.path.rpartition("/")[2].startswith(("_", ".")):
            raise InputError(
                f"{file.path}: Spark would skip it, as it is empty or its name starts with _ or ."
            )
    by_path = {re.sub(r"^[^:]*:(//[^/]*)?", "", file.path): file for file in files}
    reader = spark.read.format("binaryFile").options(**EXACT_PATHS)
    contents = reader.load([file.path for file in files]).select("path", "content")
    return Rows.of(contents).map(read, FILE_RECORDS)


def read_files(spark: SparkSession, files: Sequence[InputFile], columns: Mapping[str, str]) -> list[Rows]:
    """The `FILE_RECORDS` of the local files, and of the others."""
    local, remote = ([file for file in files if is_local(file.path) == kind] for kind in (True, False))
    return [
        read(spark, some, columns) for read, some in ((_read_local, local), (_read_remote, remote)) if some
    ]
