"""Parts on a local or shared disk, which Python workers read and write without the JVM."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import SparkSession

from wsd_core.errors import InputError
from wsd_jobs.rows import Batches, Rows

TASK_BYTES, BATCH_BYTES, CORE_BYTES = 128 << 20, 64 << 20, 1 << 20  # uncompressed
GROUP_ROWS = 1 << 17  # at most; a row group is otherwise a batch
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
            f"{path}: is damaged or missing ({error}); restore it, or delete it and use --rebuild"
        ) from None


def _row_groups(paths: Sequence[str]) -> Iterator[tuple[RowGroup, int]]:
    """With their sizes."""
    for path in paths:
        with _opened(path) as file:
            footer = file.metadata
        yield from (
            (RowGroup(path, at), footer.row_group(at).total_byte_size) for at in range(footer.num_row_groups)
        )


def _tables(groups: Sequence[RowGroup], columns: list[str]) -> Iterator[pa.Table]:
    for path, own in groupby(groups, lambda group: group.path):
        with _opened(path) as file:
            for group in own:  # PyArrow's reader passes over a missing column, but `select` doesn't.
                yield file.read_row_group(group.number, columns, use_threads=False).select(columns)


def _rebatched(batches: Iterable[pa.RecordBatch], rows: float = math.inf) -> Iterator[pa.RecordBatch]:
    waiting: list[pa.RecordBatch] = []
    n_rows = n_bytes = 0
    for batch in batches:
        if n_rows + len(batch) > rows or n_bytes > BATCH_BYTES:
            yield pa.concat_batches(waiting)
            waiting, n_rows, n_bytes = [], 0, 0
        waiting.append(batch)
        n_rows, n_bytes = n_rows + len(batch), n_bytes + batch.nbytes
    if waiting:
        yield pa.concat_batches(waiting)


def read_parts(spark: SparkSession, paths: Sequence[str], schema: pa.Schema) -> Rows:
    """In tasks of equal size, the same number for each core. A core needs `CORE_BYTES` to be worth a part."""
    sizes, setting = dict(_row_groups(paths)), spark.conf.get
    rows = max(int(setting("spark.sql.execution.arrow.maxRecordsPerBatch") or 0), 0) or 1 << 30
    total, before, by_task = sum(sizes.values()) + 1, 0, defaultdict(list)
    useful = min(spark.sparkContext.defaultParallelism, math.ceil(total / CORE_BYTES))
    cores = int(setting("spark.sql.files.minPartitionNum", None) or useful)
    n_tasks = cores * math.ceil(total / (cores * TASK_BYTES))
    for group, size in sizes.items():
        by_task[(before + size // 2) * n_tasks // total].append(group)
        before += size
    tasks = list(by_task.values()) or [[]]

    def read(task: int) -> Batches:
        tables = _tables(tasks[task], schema.names)
        return _rebatched((batch for table in tables for batch in table.to_batches(rows)), rows)

    return Rows.from_tasks(spark, len(tasks), read, schema)


def _write_files(rows: Rows, folder: Path, suffix: str, write: Callable[[Path, Batches], None]) -> list[str]:
    """A file for each task, which appears whole. The tasks name them: a shared disk's listing may lag."""
    token = uuid4().hex[:12]

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        task = TaskContext.get()
        assert task
        name = f"part-{task.partitionId():05d}-{token}{suffix}"
        write(attempt := folder / f".{name}.{task.taskAttemptId()}", batches)
        attempt.replace(folder / name)
        yield pa.table({"name": [name]})

    folder.mkdir(parents=True, exist_ok=True)
    if names := rows.map(work, pa.schema({"name": pa.string()})).frame.collect():
        return [row.name for row in names]
    write(folder / f"part-{token}{suffix}", [])  # Spark runs no task for a query that it knows to be empty.
    return [f"part-{token}{suffix}"]


def write_parts(rows: Rows, folder: Path, lasting: bool) -> list[str]:
    """Returns their names."""
    schema = rows.schema
    options = {
        "compression": "snappy" if lasting else "none",
        "write_page_checksum": True,
        "use_dictionary": [name for name in schema.names if name not in VARIED],
        "write_statistics": [name for name in schema.names if name not in ("text", "header")],
    }

    def write(path: Path, batches: Batches) -> None:
        with pq.ParquetWriter(path, schema, **options) as writer:
            for batch in batches:
                writer.write(batch, GROUP_ROWS)

    return _write_files(rows, folder, ".parquet", write)


def shuffle(pieces: Sequence[Rows], partitions: int, folder: Path) -> Rows:
    """Through Arrow files, in which the partitions take turns with a batch each."""
    schema = pieces[0].schema

    def write(path: Path, batches: Batches) -> None:
        with pa.ipc.new_file(str(path), schema) as writer:
            for batch in _rebatched(batches):
                order = np.argsort(partition := batch.column(0).to_numpy(), kind="stable")
                for own in np.split(order, np.searchsorted(partition[order], range(1, partitions))):
                    writer.write(batch.take(own))

    paths = [str(folder / name) for rows in pieces for name in _write_files(rows, folder, ".arrow", write)]

    def read(task: int) -> Batches:
        for path in paths:
            with pa.OSFile(path) as file:
                reader = pa.ipc.open_file(file)
                yield from map(reader.get_batch, range(task, reader.num_record_batches, partitions))

    return Rows.from_tasks(pieces[0].source.sparkSession, partitions, read, schema)
