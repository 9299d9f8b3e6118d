"""Tag documents, and write the mentions, the senses and the report."""

import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.models.storage import StoredModels
from wsd_core.report.entries import term_entries
from wsd_core.report.files import write_report
from wsd_jobs.job import Job
from wsd_jobs.rows import Rows
from wsd_jobs.stages import senses, tag
from wsd_jobs.stages.shipping import ship
from wsd_jobs.steps.fitting import Models


def tagged(job: Job, documents: Rows, files: Models) -> Rows:
    return tag.tag(documents, *(ship(job.spark, file, job.scratch) for file in files))


def write_tags(job: Job, files: Models, *mentions: Rows) -> pa.Table:
    """Write the mentions, the senses and the report, and return the senses."""
    counts = senses.mention_counts(job.output.frame(job.table("mentions", *mentions), tag.TAGGED)).toArrow()
    models = StoredModels(files.models)
    job.add_table("senses", table := senses.senses_table(counts, models))
    entries = term_entries(table, senses.by_year(counts), models)
    job.add_files("report", write_report(job.scratch / "report", entries))
    job.counts |= {
        "terms": len(models.terms),
        "senses": len(table),
        "mentions": sum(counts["mentions"].to_pylist()),
        "mentions_without_model": sum(counts.filter(pc.field("sense_id").is_null())["mentions"].to_pylist()),
    }
    found = set(counts["term"].unique().to_pylist())
    job.details["terms_without_mentions"] = [term.name for term in models.terms if term.name not in found]
    job.details["notes"] = {term: models[term].notes for term in sorted(models) if models[term].notes}
    return table
