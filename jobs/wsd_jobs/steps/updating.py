"""Decide what of the last run's work still holds, and bring the rest up to date."""

from collections import Counter
from collections.abc import Collection, Mapping

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from wsd_core.tagging import MENTIONS
from wsd_core.updating import model_holds, statistics_hold
from wsd_jobs import history
from wsd_jobs.job import Job
from wsd_jobs.request import Request
from wsd_jobs.stages import ingest, scan
from wsd_jobs.steps import fitting, scanning, tagging
from wsd_jobs.steps.reading import Corpus

FEW_MENTIONS = 1_000_000  # Up to here their documents are looked up by id. Beyond it all are searched.


def nothing_is_new(job: Job, request: Request) -> bool:
    return history.run_key(job.history.files, request, job.settings) == job.past.run_key


def models_hold(job: Job, corpus: Corpus, request: Request) -> bool:
    """Given spans must be checked against all the documents, so with them there is no shorter way."""
    return (
        corpus.continued
        and request.mentions is None
        and job.past.shared_key == history.shared_key(request, job.settings)
        and statistics_hold(job.past.statistics_documents, job.counts["documents"])
    )


def keep_models(job: Job) -> fitting.Models:
    job.carry("models", "_lineages")
    job.history.statistics_documents = job.past.statistics_documents
    job.details |= {"compounds": job.earlier.run["compounds"], "fitted_terms": [], "failed_terms": {}}
    return fitting.published_models(job, job.output)


def update_definitions(job: Job, corpus: Corpus) -> None:
    if corpus.arrived is None or corpus.gone is None:
        job.carry("definitions", "_doubtful")
        return
    found = job.keep("new-findings", scan.scan(corpus.arrived, [], job.settings), scan.FINDINGS)
    published, doubtful = (
        job.read(job.earlier.tables[n], scan.DEFINITIONS) for n in ("definitions", "_doubtful")
    )
    kept = ingest.without(published.where(~F.col("needs_support")).union(doubtful), corpus.gone)
    scanning.write_definitions(job, kept.union(scan.mined(found).select(kept.columns)))


def update_mentions(job: Job, corpus: Corpus, models: fitting.Models) -> DataFrame:
    earlier = job.read(job.earlier.tables["mentions"], MENTIONS)
    if corpus.arrived is None or corpus.gone is None:
        return earlier
    new = job.keep("new-mentions", tagging.tagged(job, corpus.arrived, models), MENTIONS)
    return ingest.without(earlier, corpus.gone).unionByName(new)


def stale_terms(job: Job, mentions: DataFrame, request: Request) -> dict[str, int]:
    """The terms to refit, with their numbers of mentions."""
    counts = Counter({row.term: row["count"] for row in mentions.groupBy("term").count().collect()})
    return {
        term: counts[term]
        for term, key in history.term_keys(request).items()
        if not (fit := job.past.fits.get(term))
        or fit.key != key
        or not model_holds(fit.mentions, counts[term], job.settings.refit_growth)
    }


def documents_with(
    job: Job, documents: DataFrame, mentions: DataFrame, terms: Mapping[str, int]
) -> DataFrame:
    """At least those that mention the terms."""
    if sum(terms.values()) > min(FEW_MENTIONS, job.counts["documents"]):
        return documents
    ids = mentions.where(F.col("term").isin(list(terms))).select("doc_id")
    some = documents.join(F.broadcast(ids), "doc_id", "left_semi")
    return job.keep("mentioning", some, ingest.DOCUMENTS)


def replace_terms(mentions: DataFrame, retagged: DataFrame, terms: Collection[str]) -> DataFrame:
    chosen = F.col("term").isin(list(terms))
    return mentions.where(~chosen).unionByName(retagged.where(chosen))


def remember(job: Job, request: Request, asked: Request, senses: pa.Table) -> None:
    """`asked` lacks the labels' texts. A term that failed has no entry, so the next run tries it again."""
    totals = senses.group_by("term").aggregate([("mentions", "sum")]).to_pylist()
    counts = Counter({row["term"]: row["mentions_sum"] for row in totals})
    fitted, failed = set(job.details["fitted_terms"]), job.details["failed_terms"]
    job.history.shared_key = history.shared_key(request, job.settings)
    job.history.fits = {
        term: history.Fit(key=key, mentions=counts[term]) if term in fitted else job.past.fits[term]
        for term, key in history.term_keys(request).items()
        if term not in failed
    }
    job.history.run_key = None if failed else history.run_key(job.history.files, asked, job.settings)
