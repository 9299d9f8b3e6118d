"""Run a command, and watch its time and memory from outside."""

import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    peaks: Counter  # resident megabytes: in all, and of the largest process of each kind

    def __str__(self):
        kinds = (
            f"{kind} {self.peaks[kind]:,}" for kind in ("all", "driver", "JVM", "worker") if self.peaks[kind]
        )
        return f"{self.seconds:.1f} s; peak MB: {', '.join(kinds)}"


def _watch(process, peaks):
    with suppress(psutil.Error):
        sizes = {each: each.memory_info().rss >> 20 for each in (process, *process.children(recursive=True))}
        peaks["all"] = max(peaks["all"], sum(sizes.values()))
        for each, size in sizes.items():
            kind = "JVM" if each.name() == "java" else "driver" if each == process else "worker"
            peaks[kind] = max(peaks[kind], size)


def measure(*command, env=None):
    started, peaks = time.perf_counter(), Counter()
    with TemporaryFile("w+") as errors:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors, env=env)
        while True:
            try:
                status = process.wait(0.25)
                break
            except psutil.TimeoutExpired:
                _watch(process, peaks)
        if status:
            errors.seek(0)
            raise SystemExit(f"failed: {' '.join(map(str, command))}\n{errors.read()[-2000:]}")
    return Cost(time.perf_counter() - started, peaks)
