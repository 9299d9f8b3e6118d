"""Decide what of the last run's work still holds, and bring the rest up to date."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.updating import model_holds, statistics_hold
from wsd_jobs import history
from wsd_jobs.job import Job
from wsd_jobs.request import Request
from wsd_jobs.rows import Batches, Ids, Rows
from wsd_jobs.stages import ingest, scan, support
from wsd_jobs.stages.tag import TAGGED
from wsd_jobs.steps import fitting, scanning, tagging
from wsd_jobs.steps.reading import Corpus

FEW_MENTIONS = 1_000_000  # Up to here their documents are looked up by id. Beyond it all are searched.
TERM_COUNTS = pa.schema({"values": pa.string(), "counts": pa.int64()})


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
    found = scanning.found(job, scanning.scan_documents(job, corpus.arrived, []), "definition")
    published, doubtful = (
        job.output.rows(job.earlier.tables[name], scan.DEFINITIONS).without(corpus.gone)
        for name in ("definitions", "_doubtful")
    )
    scanning.write_definitions(job, support.doubtful(published, False), doubtful, found)


def update_mentions(job: Job, corpus: Corpus, models: fitting.Models) -> list[Rows]:
    earlier = job.output.rows(job.earlier.tables["mentions"], TAGGED)
    if corpus.arrived is None or corpus.gone is None:
        return [earlier]
    new = job.keep(tagging.tagged(job, corpus.arrived, models))
    return [earlier.without(corpus.gone), job.output.rows(new, TAGGED)]


def _count_terms(batches: Iterator[pa.RecordBatch]) -> Batches:
    return (pa.RecordBatch.from_struct_array(batch["term"].value_counts()) for batch in batches)


def stale_terms(job: Job, mentions: list[Rows], request: Request) -> dict[str, int]:
    """The terms to refit, with their numbers of mentions."""
    counts = Counter[str]()
    for rows in mentions:
        counts.update(dict(rows.map(_count_terms, TERM_COUNTS).frame.groupBy("values").sum().collect()))
    return {
        term: counts[term]
        for term, key in history.term_keys(request).items()
        if not (fit := job.past.fits.get(term))
        or fit.key != key
        or not model_holds(fit.mentions, counts[term], job.settings.refit_growth)
    }


def _of_terms(mentions: Rows, terms: Collection[str], wanted: bool = True) -> Rows:
    names = list(terms)
    return mentions.where(lambda _: pc.field("term").isin(names) == wanted)


def documents_with(job: Job, documents: Rows, mentions: list[Rows], terms: Mapping[str, int]) -> Rows:
    """At least those that mention the terms."""
    if sum(terms.values()) > min(FEW_MENTIONS, job.counts["documents"]):
        return documents
    ids = (_of_terms(rows, terms).frame.select("doc_id").distinct().toArrow() for rows in mentions)
    some = documents.within(Ids(pa.concat_tables(ids)["doc_id"]))
    return job.output.rows(job.keep(some), ingest.DOCUMENTS)


def replace_terms(mentions: list[Rows], retagged: Rows, terms: Collection[str]) -> list[Rows]:
    return [*(_of_terms(rows, terms, wanted=False) for rows in mentions), _of_terms(retagged, terms)]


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
