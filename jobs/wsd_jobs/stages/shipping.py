"""Files that every executor needs."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from pyspark import SparkFiles
from pyspark.sql import SparkSession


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
