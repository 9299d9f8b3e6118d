"""Scan documents, and turn the findings into definitions, word statistics and each term's sample."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from threadpoolctl import threadpool_limits

from wsd_core.features.vectors import MAX_DOCUMENTS, with_vectors
from wsd_core.features.vocabulary import build_vocabulary
from wsd_core.models import storage
from wsd_core.sampling import sample_ranks
from wsd_core.text.terms import Term
from wsd_jobs.job import Job
from wsd_jobs.request import Request
from wsd_jobs.rows import Rows
from wsd_jobs.stages import sample, scan, support


def scan_documents(job: Job, documents: Rows, terms: Sequence[Term], n_documents: int = 0) -> list[str]:
    """The parts that hold the findings. They have word statistics only if `n_documents` is given."""
    return job.keep(scan.scan(documents, terms, job.settings, n_documents))


def found(job: Job, findings: list[str], kind: str) -> Rows:
    rows = job.output.rows(findings, scan.COLUMNS[kind].append(scan.FINDINGS.field("kind")))
    return rows.where(lambda _: pc.field("kind") == kind).select(scan.COLUMNS[kind])


def write_definitions(job: Job, *mined: Rows) -> None:
    """The doubtful ones are all kept aside, since a later file may bring their support or take it away."""
    doubted = job.output.rows(job.table("_doubtful", *map(support.doubtful, mined)), scan.DEFINITIONS)
    sure = [support.doubtful(rows, False) for rows in mined]
    job.table("definitions", *sure, support.supported(doubted, sure))


def gather_words(job: Job, findings: list[str]) -> tuple[pa.Table, pa.ChunkedArray]:
    """A capped list of words, and a capped sample of documents."""
    texts = job.meanwhile(found(job, findings, "text").collect)
    words, n_documents = found(job, findings, "word"), job.counts["documents"]
    counts = scan.word_counts(words, job.settings.max_words, n_documents, job.output.shuffle)
    return counts, texts.result().sort_by("rank")["text"][:MAX_DOCUMENTS]


def learn_vocabulary(job: Job, counts: pa.Table, texts: pa.ChunkedArray) -> Path:
    """On the driver."""
    with threadpool_limits(1):
        vocabulary = build_vocabulary(counts, job.counts["documents"], job.settings.max_words)
        vocabulary = with_vectors(vocabulary, texts, job.settings.seed)
    storage.write_vocabulary(file := job.scratch / storage.VOCABULARY_FILE, vocabulary)
    job.history.statistics_documents = job.counts["documents"]
    return file


def _added_documents(job: Job, findings: DataFrame, request: Request, full: np.ndarray) -> np.ndarray:
    """The `pair_keys` of the labelled documents, and of some for each long form of the `full` terms."""
    index = {name: at for at, name in enumerate(request.names)}
    labelled = [span for span, label in request.labels.items() if not label.outlived]
    ranks = sample_ranks([span.doc_id for span in labelled], job.settings.seed)
    added = sample.pair_keys(np.array([index[span.term] for span in labelled]), ranks)
    if job.settings.method != "auto" or not len(full):
        return added
    definitions = scan.sure_definitions(findings).where(F.expr(f"term IN ({', '.join(map(str, full))})"))
    defining = sample.defining_documents(definitions).toArrow()
    return np.r_[added, sample.pair_keys(defining["term"].to_numpy(), defining["rank"].to_numpy())]


def plan_samples(job: Job, parts: list[str], request: Request, chosen: Collection[str]) -> sample.Plan:
    """Samples for the `chosen` terms."""
    names, findings = request.names, job.output.frame(parts, scan.FINDINGS)
    rows = scan.term_samples(findings, job.settings.sample_size).toArrow()
    sizes, cutoffs = np.zeros(len(names), np.int64), np.full(len(names), -1)
    sizes[rows["term"]], cutoffs[rows["term"]] = rows["size"], rows["cutoff"]
    wanted = np.isin(names, list(chosen))
    sizes[~wanted] = 0
    compounds = {names[row["term"]]: row["compounds"] for row in rows.to_pylist() if row["compounds"]}
    job.details.setdefault("compounds", dict(sorted(compounds.items())))
    shards = sample.assign_shards(sizes, job.spark.sparkContext.defaultParallelism, job.settings.shards)
    added = _added_documents(job, findings, request, np.flatnonzero(sizes == job.settings.sample_size))
    return sample.Plan(wanted, cutoffs, shards, added)
