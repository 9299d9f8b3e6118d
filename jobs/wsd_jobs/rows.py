"""Rows that library code works on, as Arrow batches in Spark's Python workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from threadpoolctl import threadpool_limits

from wsd_core.text.hashing import hash_strings

Batches = Iterable[pa.RecordBatch | pa.Table]
Work = Callable[[Iterator[pa.RecordBatch]], Batches]


@dataclass(frozen=True)
class Rows:
    """What `work` makes of each partition of `source`. Nothing runs until they are written or queried.

    Steps are chained within a worker: handing text to the JVM and back costs more than most steps do.
    """

    source: DataFrame
    schema: pa.Schema
    work: Work | None = None

    @classmethod
    def of(cls, frame: DataFrame) -> "Rows":
        return cls(frame, to_arrow_schema(frame.schema))

    @classmethod
    def from_tasks(
        cls, spark: SparkSession, n_tasks: int, run: Callable[[int], Batches], schema: pa.Schema
    ) -> "Rows":
        """`run` is given a task's number."""

        def work(batches: Iterator[pa.RecordBatch]) -> Batches:
            for task in [task for batch in batches for task in batch["id"].to_pylist()]:
                yield from run(task)

        return cls.of(spark.range(n_tasks, numPartitions=n_tasks)).map(work, schema)

    def map(self, work: Work, schema: pa.Schema) -> "Rows":
        """A partition-level UDF. Columns of `schema` that `work` leaves out are null."""
        before: Work = self.work or iter

        def both(batches: Iterator[pa.RecordBatch]) -> Batches:
            return _conformed(work(before(batches)), schema)  # type: ignore[arg-type]

        return Rows(self.source, schema, both)

    def select(self, schema: pa.Schema) -> "Rows":
        return self.map(iter, schema)

    def where(self, condition: Callable[[pa.RecordBatch], pa.Array | pc.Expression]) -> "Rows":
        return self.map(lambda batches: (batch.filter(condition(batch)) for batch in batches), self.schema)

    def within(self, ids: "Ids") -> "Rows":
        return self.where(lambda batch: ids.find(batch["doc_id"]).is_valid())

    def without(self, ids: "Ids") -> "Rows":
        return self.where(lambda batch: ids.find(batch["doc_id"]).is_null()) if ids else self

    def collect(self, *columns: str) -> pa.Table:
        """On the driver."""
        rows = self.select(pa.schema(map(self.schema.field, columns))) if columns else self
        return rows.frame.toArrow()

    @cached_property
    def frame(self) -> DataFrame:
        if not (work := self.work):
            return self.source

        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            # A task has one core, and sums in another order would change the last bits of a result.
            with threadpool_limits(1):
                yield from work(iter(batches))

        return self.source.mapInArrow(run, from_arrow_schema(self.schema))


# Sends each row to the partition, of so many, that its first column numbers.
Shuffle = Callable[[Sequence[Rows], int], Rows]


def union(pieces: Sequence[Rows]) -> DataFrame:
    return reduce(lambda one, other: one.union(other), [rows.frame for rows in pieces])


def spark_shuffle(pieces: Sequence[Rows], partitions: int) -> Rows:
    return Rows(union(pieces).repartitionById(partitions, pieces[0].schema.names[0]), pieces[0].schema)


def _conformed(results: Batches, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    for result in filter(len, results):
        names, n = result.schema.names, len(result)
        columns = [result[f.name] if f.name in names else pa.nulls(n, f.type) for f in schema]
        yield from pa.table(columns, schema=schema).to_batches()


class Ids:
    """Strings to look up in every batch. Arrow's `index_in` would hash them all again each time."""

    def __init__(self, ids: pa.Array | pa.ChunkedArray) -> None:
        hashes = hash_strings(ids)
        self._ids, self._order = pa.chunked_array(ids).combine_chunks(), np.argsort(hashes)
        self._hashes = hashes[self._order]

    def __len__(self) -> int:
        return len(self._ids)

    def find(self, wanted: pa.Array) -> pa.Array:
        """Each one's place among the ids, or null."""
        if not self:
            return pa.nulls(len(wanted), pa.int64())
        place = self._order[np.searchsorted(self._hashes[:-1], hash_strings(wanted))]
        return pc.if_else(pc.equal(self._ids.take(place), wanted), place, None)
