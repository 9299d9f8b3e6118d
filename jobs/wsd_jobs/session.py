"""Start and stop Spark, keep its noise off the terminal, and turn its failures into one line."""

import logging
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from wsd_core.errors import InputError
from wsd_core.tagging import BATCH_DOCUMENTS
from wsd_jobs.java import java_environment
from wsd_jobs.settings import Settings

# Settings and spark-submit's --conf override these.
DEFAULTS = {
    "spark.app.name": "medline-wsd",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": str(BATCH_DOCUMENTS),
    "spark.sql.pyspark.jvmStacktrace.enabled": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.python.daemon.module": "wsd_jobs.daemon",
    "spark.sql.files.maxPartitionBytes": "64m",
    "spark.sql.icu.caseMappings.enabled": "false",  # ICU is slow to load and to run.
    "spark.sql.broadcastTimeout": "-1",
    "spark.hadoop.parquet.block.size": str(32 << 20),  # bounds a writer's memory, and lets big parts split
    "spark.hadoop.parquet.enable.dictionary#text": "false",
    "spark.hadoop.parquet.column.statistics.enabled#text": "false",
    # A worker frees and allocates the same few megabytes for every term; glibc would fault them in anew.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
}
JAVA_OPTIONS = [
    *("-XX:+UseParallelGC", "-XX:-UsePerfData", "-XX:ReservedCodeCacheSize=240m"),
    "-XX:MetaspaceSize=256m",  # Below it, loading Spark's classes sets off full collections.
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),  # They are PySpark's own jars.
]
# Sizes of input below which a local run is too short to repay Spark's query tuning, and Java's best compiler.
SMALL_BYTES, QUICK_COMPILER_BYTES = 128 << 20, 2 << 30
SMALL = {
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.hadoop.parquet.block.size": str(2 << 20),  # so that the cores can share one file's documents
}


def _local_defaults(corpus_bytes: float) -> dict[str, str]:
    cores, small = os.cpu_count() or 1, corpus_bytes < SMALL_BYTES
    java = JAVA_OPTIONS + ["-XX:TieredStopAtLevel=1"] * (corpus_bytes < QUICK_COMPILER_BYTES)
    conf = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{1024 + 512 * cores}m",
        "spark.driver.extraJavaOptions": " ".join(java),
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": str(cores if small else 4 * cores),
        "spark.sql.sources.parallelPartitionDiscovery.threshold": "100000",  # Listing needs no Spark job.
    }
    return conf | SMALL if small else conf


@contextmanager
def _standard_error_to(log: Path) -> Iterator[None]:
    """The JVM, and through it the Python workers, keep the standard error that it was started with."""
    sys.stderr.flush()
    original = os.dup(2)
    with log.open("ab") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


def _start(settings: Settings, corpus_bytes: float, log: Path) -> SparkSession:
    chosen = {key: str(value) for key, value in settings.spark.items()}
    if settings.master:
        chosen["spark.master"] = settings.master
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit has started the JVM, with its own settings
        from pyspark import SparkContext

        SparkContext._ensure_initialized()
        conf = DEFAULTS | {"spark.log.level": "WARN"} | dict(SparkConf().getAll()) | chosen
        return SparkSession.builder.config(map=conf).getOrCreate()  # type: ignore[arg-type]
    os.environ.update(java_environment())
    conf = DEFAULTS | {"spark.master": chosen.get("spark.master", "local[*]")}
    if conf["spark.master"].startswith("local"):
        conf |= _local_defaults(corpus_bytes)
        os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
        os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import modules from the current folder first
        # Another Spark's jars wouldn't match the PySpark that was imported.
        os.environ["SPARK_HOME"] = str(Path(sys.modules["pyspark"].__path__[0]))
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    conf |= chosen
    with _standard_error_to(log):
        return SparkSession.builder.config(map=conf).getOrCreate()  # type: ignore[arg-type]


def _one_line(error: Exception, log: Path) -> InputError:
    if found := re.search(r"wsd_core\.errors\.InputError: (.*)", str(error)):
        return InputError(found[1])
    with log.open("a") as file:
        print(error, file=file)
    causes = re.findall(r"^(?:Caused by: |: )?([\w.]*(?:Error|Exception)\b.*)", str(error), re.MULTILINE)
    cause = causes[-1] if causes else str(error).strip().partition("\n")[0]
    return InputError(f"Spark failed: {cause[:300]} (details in {log})")


@contextmanager
def spark_session(settings: Settings, corpus_bytes: float = math.inf) -> Iterator[SparkSession]:
    """A session for one job. One that the calling program already has is used, and left running.

    For a small corpus, a local Spark is tuned to start quickly rather than to reach its top speed.
    """
    for logger in ("py4j", "DataFrameQueryContextLogger", "SQLQueryContextLogger"):
        logging.getLogger(logger).disabled = True
    with tempfile.NamedTemporaryFile(prefix="wsd-spark-", suffix=".log", delete=False) as file:
        log = Path(file.name)
    borrowed, spark, keep_log = SparkSession.getActiveSession(), None, False
    try:
        spark = borrowed or _start(settings, corpus_bytes, log)
        yield spark
    except (PySparkException, Py4JError) as error:
        failure = _one_line(error, log)
        keep_log = str(log) in str(failure)
        raise failure from None
    finally:
        if spark and not borrowed:
            spark.stop()
        if not keep_log:
            log.unlink()
