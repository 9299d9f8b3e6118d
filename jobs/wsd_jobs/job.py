"""The state of one run: its session, the tables written so far, and what goes into run.json."""

import platform
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from wsd_jobs.progress import Stages
from wsd_jobs.settings import Settings
from wsd_jobs.stages.arrow import spark_schema
from wsd_jobs.storage.output import Output, Tables

PACKAGES = ["medline-wsd", "pyspark", "pyarrow", "numpy", "scipy", "scikit-learn", "nltk", "numba"]


@dataclass
class Job:
    command: str
    spark: SparkSession
    settings: Settings
    output: Output
    scratch: Path  # a folder on the driver
    stage: Stages
    started: float
    tables: Tables = field(default_factory=dict)
    counts: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def keep(self, name: str, frame: DataFrame, schema: pa.Schema) -> DataFrame:
        """Compute a frame once, for this run only."""
        return self.output.read(self.output.write(name, frame), spark_schema(schema))

    def table(self, name: str, frame: DataFrame, schema: pa.Schema) -> DataFrame:
        """Write a table that will be published."""
        self.tables[name] = self.output.write(name, frame.select(schema.names))
        return self.output.read(self.tables[name], spark_schema(schema))

    def add_files(self, name: str, files: Sequence[Path]) -> None:
        self.tables[name] = [self.output.add(name, file) for file in files]

    def add_table(self, name: str, table: pa.Table) -> None:
        pq.write_table(table, self.scratch / f"{name}.parquet")
        self.add_files(name, [self.scratch / f"{name}.parquet"])

    def publish(self) -> dict[str, Any]:
        record = {
            "command": self.command,
            "started": datetime.fromtimestamp(self.started, UTC).isoformat(timespec="seconds"),
            "seconds": {**self.stage.seconds, "total": round(time.time() - self.started, 2)},
            "counts": self.counts,
            # Spark's own settings are left out: they can hold a storage account's keys.
            "settings": self.settings.model_dump(exclude={"spark"}),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
            **self.details,
        }
        self.output.publish(self.tables, record)
        return record
