"""Parquet parts on a local or shared disk, which Python workers read and write without the JVM."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import SparkSession

from wsd_core.errors import InputError
from wsd_jobs.rows import Batches, Rows

TASK_BYTES, BATCH_BYTES = 128 << 20, 64 << 20  # uncompressed
# Columns whose values seldom repeat, so that a dictionary would be built only to be thrown away.
VARIED = {"text", "doc_id", "position", "content", "hash", "word", "rank", "confidence", "header"}


class RowGroup(NamedTuple):
    path: str
    number: int


@contextmanager
def _opened(path: str) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path}: is damaged or missing ({error}); restore it, or run with --rebuild"
        ) from None


def _row_groups(paths: Sequence[str]) -> Iterator[tuple[RowGroup, pq.RowGroupMetaData]]:
    for path in paths:
        with _opened(path) as file:
            footer = file.metadata
        yield from ((RowGroup(path, at), footer.row_group(at)) for at in range(footer.num_row_groups))


def _tables(groups: Sequence[RowGroup], columns: list[str]) -> Iterator[pa.Table]:
    for path, own in groupby(groups, lambda group: group.path):
        with _opened(path) as file:
            yield from (file.read_row_group(group.number, columns, use_threads=False) for group in own)


def _batches(tables: Iterator[pa.Table], rows: int) -> Batches:
    waiting: list[pa.RecordBatch] = []
    for batch in (batch for table in tables for batch in table.to_batches(rows)):
        if sum(map(len, waiting)) + len(batch) > rows or sum(each.nbytes for each in waiting) > BATCH_BYTES:
            yield pa.concat_batches(waiting)
            waiting = []
        waiting.append(batch)
    if waiting:
        yield pa.concat_batches(waiting)


def _read(spark: SparkSession, tasks: list[list[RowGroup]], schema: pa.Schema) -> Rows:
    rows = int(spark.conf.get("spark.sql.execution.arrow.maxRecordsPerBatch") or 0)

    def read(task: int) -> Batches:
        return _batches(_tables(tasks[task], schema.names), rows if rows > 0 else 1 << 30) if tasks else []

    return Rows.from_tasks(spark, max(len(tasks), 1), read, schema)


def read_parts(spark: SparkSession, paths: Sequence[str], schema: pa.Schema) -> Rows:
    """In tasks of equal size, the same number for each core."""
    sizes = {group: about.total_byte_size for group, about in _row_groups(paths)}
    cores = int(
        spark.conf.get("spark.sql.files.minPartitionNum", None) or spark.sparkContext.defaultParallelism
    )
    total = sum(sizes.values()) + 1
    n_tasks, tasks, before = cores * -(-total // (cores * TASK_BYTES)), defaultdict(list), 0
    for group, size in sizes.items():
        tasks[(before + size // 2) * n_tasks // total].append(group)
        before += size
    return _read(spark, list(tasks.values()), schema)


def by_first_column(batches: Iterator[pa.RecordBatch]) -> Batches:
    """Batches that have one value there. Once written, `read_grouped` can tell their row groups apart."""
    for batch in batches:
        ends = pc.run_end_encode(batch.column(0)).run_ends.to_pylist()
        yield from (batch[start:end] for start, end in zip([0, *ends], ends, strict=False))


def read_grouped(spark: SparkSession, paths: Sequence[str], schema: pa.Schema) -> Rows:
    """One task for each value of the first column."""
    tasks = defaultdict(list)
    for group, about in _row_groups(paths):
        tasks[about.column(0).statistics.min].append(group)
    return _read(spark, [tasks[value] for value in sorted(tasks)], schema)


def write_parts(rows: Rows, folder: Path, lasting: bool) -> None:
    """A part for each task and a row group for each batch. A part appears, whole, when its task ends."""
    schema, token = rows.schema, uuid4().hex[:12]
    options = {
        "compression": "snappy" if lasting else "none",
        "write_page_checksum": lasting,
        "use_dictionary": [name for name in schema.names if name not in VARIED],
        "write_statistics": [name for name in schema.names if name not in ("text", "header")],
    }

    def write(batches: Iterator[pa.RecordBatch]) -> Batches:
        task = TaskContext.get()
        assert task
        name = f"part-{task.partitionId():05d}-{token}.parquet"
        attempt = folder / f".{name}.{task.taskAttemptId()}"
        with pq.ParquetWriter(attempt, schema, **options) as writer:
            for batch in batches:
                writer.write_batch(batch, len(batch))
        attempt.replace(folder / name)
        return []

    folder.mkdir(parents=True, exist_ok=True)
    rows.map(write, pa.schema({"nothing": pa.bool_()})).frame.collect()
    if not any(folder.glob("part-*")):  # Spark runs no task for a query that it knows to be empty.
        pq.write_table(schema.empty_table(), folder / f"part-{token}.parquet")
