"""The report: one query for what the senses table and the models don't hold, then its files."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from wsd_core.models.model import Model
from wsd_core.report.entries import DOUBTFUL_BELOW, DOUBTS, FACTS, TEXT_REACH, term_entries
from wsd_core.report.files import write_report


def _by_year(mentions: DataFrame, documents: DataFrame) -> DataFrame:
    """Ids are joined by their hashes, which are quicker to shuffle and compare."""
    key = F.xxhash64("doc_id").alias("key")
    years = documents.where(F.col("year").isNotNull()).select(key, "year").hint("shuffle_hash")
    dated = mentions.select(key, "term", "sense_id").join(years, "key", "inner")
    return dated.groupBy("term", "sense_id", "year").agg(F.count("*").alias("mentions"))


def _least_certain(mentions: DataFrame, documents: DataFrame) -> DataFrame:
    """A few mentions of each term go to their documents, so the text stays where it lies."""
    # A document's mentions often have one confidence, and then they share a rank.
    rank = F.dense_rank().over(Window.partitionBy("term").orderBy("confidence", "doc_id"))
    doubtful = mentions.where(F.col("confidence") < DOUBTFUL_BELOW).withColumn("rank", rank)
    chosen = F.broadcast(doubtful.where(F.col("rank") <= 2 * DOUBTS))
    skipped = F.greatest(F.col("start") - TEXT_REACH, F.lit(0))
    return documents.join(chosen, "doc_id", "inner").select(
        "term",
        "sense_id",
        "doc_id",
        "confidence",
        F.substring("text", skipped + 1, F.col("end") + TEXT_REACH - skipped).alias("text"),
        (F.col("start") - skipped).alias("start"),
        (F.col("end") - skipped).alias("end"),
    )


def facts(mentions: DataFrame, documents: DataFrame) -> DataFrame:
    """As `FACTS`. Its size depends on the numbers of senses and years, not of documents."""
    tagged = mentions.where(F.col("sense_id").isNotNull())
    documents = documents.select("doc_id", "text", "year")
    counts, doubts = _by_year(tagged, documents), _least_certain(tagged, documents)
    return counts.unionByName(doubts, allowMissingColumns=True).select(FACTS.names)


def report(
    mentions: DataFrame, documents: DataFrame, senses: pa.Table, models: Mapping[str, Model], folder: Path
) -> list[Path]:
    """Write the report's files into `folder` on the driver, and list them."""
    return write_report(folder, term_entries(senses, facts(mentions, documents).toArrow(), models))
