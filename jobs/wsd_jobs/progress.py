"""A progress bar for each stage on standard error, and the stages' times."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import uuid4

from pyspark.sql import SparkSession
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn


class Stages:
    def __init__(self, spark: Callable[[], SparkSession]) -> None:
        self.seconds: dict[str, float] = {}
        self._spark = spark
        self._console = Console(stderr=True)

    def _tasks(self, group: str) -> tuple[int, int]:
        """How many of the Spark tasks that a stage has planned so far are done, and their number."""
        tracker = self._spark().sparkContext.statusTracker()
        done = total = 0
        for job in filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group))):
            for stage in filter(None, map(tracker.getStageInfo, job.stageIds)):
                done += stage.numTasks if job.status == "SUCCEEDED" else stage.numCompletedTasks
                total += stage.numTasks
        return done, total

    @contextmanager
    def _bar(self, name: str, group: str) -> Iterator[None]:
        columns = "{task.description:<10}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        with Progress(*columns, console=self._console) as progress:
            bar, finished = progress.add_task(name, total=None), threading.Event()

            def follow() -> None:
                while not finished.wait(0.5):
                    done, total = self._tasks(group)
                    progress.update(bar, completed=done, total=total + 1)  # 1 for the work on the driver

            follower = threading.Thread(target=follow, daemon=True)
            follower.start()
            try:
                yield
            finally:
                finished.set()
                follower.join()
            progress.update(bar, completed=1, total=1)

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        self._spark().sparkContext.setJobGroup(group := uuid4().hex, name)
        started = time.perf_counter()  # after Spark has started
        if self._console.is_terminal:
            with self._bar(name, group):
                yield
        else:
            yield
        self.seconds[name] = round(time.perf_counter() - started, 2)
        if not self._console.is_terminal:
            self._console.print(f"{name}: {self.seconds[name]:.1f} s", highlight=False)
