"""Tag a DataFrame in the caller's own SparkSession."""

import atexit
import shutil
from collections.abc import Iterator
from functools import cache
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from wsd_core.errors import InputError
from wsd_core.models.storage import MODELS_FILE, VOCABULARY_FILE
from wsd_core.tagging import MENTIONS, Tagger
from wsd_jobs.rows import Batches, Rows
from wsd_jobs.stages.shipping import load_shipped, ship


def tag_dataframe(
    frame: DataFrame, model: str | PathLike[str], id_column: str = "doc_id", text_column: str = "text"
) -> DataFrame:
    """One row a mention, as from `Tagger.tag`. Lazy, with no shuffle; a null text has no mentions.

    `model` is the output folder of a run, on the driver's disk. The executors need this package.
    """
    files = [Path(model, "models", name).resolve() for name in (VOCABULARY_FILE, MODELS_FILE)]
    if not all(file.is_file() for file in files):
        raise InputError(f"{model}: holds no models; give the --out folder of a finished `wsd run`")
    documents = frame.select(
        F.col(id_column).cast("string").alias("doc_id"), F.col(text_column).cast("string").alias("text")
    )
    shipped = [_ship_copy(frame.sparkSession, file, file.stat().st_mtime_ns) for file in files]

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        tagger: Tagger = load_shipped(Tagger.from_files, *shipped)
        return (tagger.tag(batch["text"], batch["doc_id"]) for batch in batches)

    return Rows.of(documents.where(F.col("text").isNotNull())).map(work, MENTIONS).frame


@cache
def _ship_copy(spark: SparkSession, file: Path, modified: int) -> str:
    """Executors may ask for it at any time while the session lasts, when a later run has removed `file`."""
    scratch = Path(mkdtemp(prefix="wsd-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return ship(spark, Path(shutil.copy(file, scratch)), scratch)
