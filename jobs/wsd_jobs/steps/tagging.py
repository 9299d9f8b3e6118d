"""Tag documents, and write the mentions, the senses and the report."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from wsd_core.models.storage import StoredModels
from wsd_core.tagging import MENTIONS
from wsd_jobs.job import Job
from wsd_jobs.stages import ingest, report, senses, tag
from wsd_jobs.stages.arrow import ship
from wsd_jobs.steps.fitting import Models


def tagged(job: Job, documents: DataFrame, files: Models) -> DataFrame:
    return tag.tag(documents, *(ship(job.spark, file, job.scratch) for file in files))


def write_tags(job: Job, mentions: DataFrame, files: Models) -> pa.Table:
    """Write the mentions, the senses and the report, and return the senses."""
    mentions = job.table("mentions", mentions, MENTIONS)
    years = job.meanwhile(
        report.by_year(mentions, job.read(job.tables["documents"], ingest.DOCUMENTS)).toArrow
    )
    counts = senses.sense_counts(mentions).toArrow()
    models = StoredModels(files.models)
    job.add_table("senses", table := senses.senses_table(counts, models))
    job.add_files("report", report.report(years.result(), table, models, job.scratch / "report"))
    by_form = counts.filter(pc.field("form").is_valid())
    job.counts |= {
        "terms": len(models.terms),
        "senses": len(table),
        "mentions": sum(by_form["n"].to_pylist()),
        "mentions_without_model": sum(by_form.filter(pc.field("sense_id").is_null())["n"].to_pylist()),
    }
    found = set(counts["term"].to_pylist())
    job.details["terms_without_mentions"] = [term.name for term in models.terms if term.name not in found]
    job.details["notes"] = {term: models[term].notes for term in sorted(models) if models[term].notes}
    return table
