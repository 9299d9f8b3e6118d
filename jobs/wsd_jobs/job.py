"""The state of one run: its session, the tables written so far, and what goes into run.json."""

import math
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from wsd_jobs.history import History
from wsd_jobs.progress import Stages
from wsd_jobs.rows import Rows
from wsd_jobs.session import spark_session
from wsd_jobs.settings import Settings
from wsd_jobs.storage.output import Output, Snapshot, Tables

PACKAGES = ["medline-wsd", "pyspark", "pyarrow", "numpy", "scipy", "scikit-learn", "nltk", "numba"]
Result = TypeVar("Result")


class Job:
    def __init__(self, command: str, out: str, settings: Settings, resources: ExitStack) -> None:
        self.command, self.settings, self.started = command, settings, time.time()
        self.scratch = Path(resources.enter_context(TemporaryDirectory(prefix="wsd-")))  # on the driver
        self.corpus_bytes = math.inf  # until it is known
        self.stage = Stages(lambda: self.spark)
        self.tables: Tables = {}
        self.counts: dict[str, Any] = {}
        self.details: dict[str, Any] = {}
        self.history = History()
        self.threads = ThreadPoolExecutor(3)
        self._background: list[Future[Any]] = []
        self._resources = resources
        self.output = Output(lambda: self.spark, out)

    @cached_property
    def spark(self) -> SparkSession:
        """Started on first use, so that a refusal or a run with nothing to do needn't wait for Java."""
        return self._resources.enter_context(spark_session(self.settings, self.corpus_bytes))

    @cached_property
    def earlier(self) -> Snapshot:
        """What the last run published here."""
        return self.output.published() or Snapshot({}, {}, {})

    @cached_property
    def past(self) -> History:
        return History(**self.earlier.history)

    def meanwhile(self, step: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Run a step beside the next ones. Publishing waits for it."""
        self._background.append(future := self.threads.submit(step, *arguments))
        return future

    def keep(self, *pieces: Rows) -> list[str]:
        """Compute rows once, for this run only."""
        return self.output.write(uuid4().hex[:12], *pieces, lasting=False)

    def table(self, name: str, *pieces: Rows) -> list[str]:
        """Write a table that will be published."""
        self.tables[name] = self.output.write(name, *pieces)
        return self.tables[name]

    def carry(self, *names: str) -> None:
        """Publish tables of the last run again."""
        self.tables |= {name: self.earlier.tables[name] for name in names if name in self.earlier.tables}

    def add_files(self, name: str, files: Sequence[Path]) -> None:
        self.tables[name] = [self.output.add(name, file) for file in files]

    def add_table(self, name: str, table: pa.Table) -> None:
        pq.write_table(table, file := self.scratch / f"{name.lstrip('_')}.parquet")
        self.add_files(name, [file])

    def earlier_rows(self, name: str) -> list[dict[str, Any]]:
        """A table that the last run wrote with `add_table`, if it did."""
        files = (self.output.download(part, self.scratch) for part in self.earlier.tables.get(name, []))
        return [row for file in files for row in pq.read_table(file).to_pylist()]

    def publish(self) -> dict[str, Any]:
        for future in self._background:
            future.result()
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
        self.output.publish(Snapshot(self.tables, record, self.history.model_dump()))
        return record


@contextmanager
def open_job(command: str, out: str, settings: Settings, tables: Sequence[str]) -> Iterator[Job]:
    """Threads end before the output is cleared up, and that happens before Spark stops."""
    with ExitStack() as resources:
        job = Job(command, out, settings, resources)
        with job.output.writing(command, tables), job.threads:
            yield job
