"""Run library code on a DataFrame's Arrow batches."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType
from threadpoolctl import threadpool_limits

Batches = Iterable[pa.RecordBatch | pa.Table]


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema)


def map_partitions(
    frame: DataFrame, work: Callable[[Iterator[pa.RecordBatch]], Batches], schema: pa.Schema
) -> DataFrame:
    """A partition-level UDF. Columns of `schema` that `work` leaves out are null."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        # A task has one core, and sums in another order would change the last bits of a result.
        with threadpool_limits(1):
            for result in work(iter(batches)):
                names, n = result.schema.names, len(result)
                columns = [result[f.name] if f.name in names else pa.nulls(n, f.type) for f in schema]
                yield from pa.table(columns, schema=schema).to_batches()

    return frame.mapInArrow(run, spark_schema(schema))


def ship(spark: SparkSession, file: Path, scratch: Path) -> str:
    """Send a file to every executor, once. Spark keeps such files by name, so each gets a new one."""
    link = scratch / f"{uuid4().hex}{file.suffix}"
    link.hardlink_to(file)
    spark.sparkContext.addFile(link.as_uri())
    return link.name


@lru_cache(maxsize=2)
def load_shipped(load: Callable[..., Any], *names: str) -> Any:
    """Load shipped files once for all the tasks of a worker."""
    return load(*(Path(SparkFiles.get(name)) for name in names))
