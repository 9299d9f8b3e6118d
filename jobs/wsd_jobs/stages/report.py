"""The report. The senses table and the models hold all of it but the years, which take one query."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from wsd_core.models.model import Model
from wsd_core.report.entries import term_entries
from wsd_core.report.files import write_report


def by_year(mentions: DataFrame, documents: DataFrame) -> DataFrame:
    """`sense_id`, `year` and `mentions`. It reads no text, and joins ids by their 64-bit hashes."""
    key = F.xxhash64("doc_id").alias("key")
    years = documents.where(F.col("year").isNotNull()).select(key, "year").hint("shuffle_hash")
    dated = mentions.select(key, "sense_id").join(years, "key", "inner")
    return dated.groupBy("sense_id", "year").agg(F.count("*").alias("mentions"))


def report(years: pa.Table, senses: pa.Table, models: Mapping[str, Model], folder: Path) -> list[Path]:
    """Write the report's files into `folder` on the driver, and list them."""
    return write_report(folder, term_entries(senses, years, models))
