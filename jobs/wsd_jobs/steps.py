"""The steps of a run. They read, write and collect; what Spark computes is in `stages`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from threadpoolctl import threadpool_limits

from wsd_core.errors import InputError
from wsd_core.features.vectors import MAX_DOCUMENTS, with_vectors
from wsd_core.features.vocabulary import build_vocabulary
from wsd_core.models import storage
from wsd_core.sampling import sample_ranks
from wsd_core.tagging import MENTIONS
from wsd_core.text.terms import Term
from wsd_jobs.job import Job
from wsd_jobs.request import Request, Span, name_rows
from wsd_jobs.stages import fit, ingest, sample, scan, senses, spans, tag
from wsd_jobs.stages.arrow import ship
from wsd_jobs.storage.inputs import list_inputs
from wsd_jobs.storage.output import Output


def read_documents(job: Job, arguments: Sequence[str], request: Request, terms: Sequence[Term]) -> DataFrame:
    """The documents table, with the spans of the mentions file if there is one."""
    files, passed_over = list_inputs(job.spark, arguments, request.files.values())
    read = ingest.read_files(
        job.spark, files, {str(role): name for role, name in job.settings.columns.items()}
    )
    records = job.keep("records", read, ingest.FILE_RECORDS)
    dropped = ingest.dropped_records(records).localCheckpoint(eager=False)
    skipped = ingest.count_dropped(dropped, files)
    documents = job.table("documents", ingest.documents(records, dropped), ingest.DOCUMENTS)
    job.counts |= {"files": len(files), "documents": documents.count(), "skipped_records": skipped}
    job.details |= {
        "inputs": [
            {"path": file.path, "bytes": file.size, "md5_checked": bool(file.checksum)} for file in files
        ],
        "passed_over": passed_over,
        "request": request.files,
    }
    if request.mentions is None:
        return documents
    return spans.with_spans(documents, request.mentions, terms, request.files["mentions"])


def scan_documents(job: Job, documents: DataFrame, request: Request) -> DataFrame:
    scanned = scan.scan(documents, job.counts["documents"], request.terms, request.labels, job.settings)
    findings = job.keep("findings", scanned, scan.FINDINGS)
    job.table("definitions", scan.definitions(findings), scan.DEFINITIONS)
    if request.labels:
        rows = scan.labelled_mentions(findings).collect()
        found = {Span(request.terms[term].name, *span) for term, *span in rows}
        if strays := sorted(request.labels.keys() - found, key=lambda span: request.labels[span].row):
            term, doc_id, start, end = strays[0]
            raise InputError(
                f"{request.files['labels']}, {name_rows([request.labels[span].row for span in strays])}: "
                f"the corpus has no mention of {term!r} at {start}-{end} in a document {doc_id!r}"
            )
    return findings


def learn_vocabulary(job: Job, findings: DataFrame) -> Path:
    """On the driver, from a capped list of words and a capped sample of documents."""
    counts = scan.word_counts(findings, job.settings.max_words).toArrow()
    texts = scan.vector_sample(findings).toArrow().sort_by("rank")["text"][:MAX_DOCUMENTS]
    with threadpool_limits(1):
        vocabulary = build_vocabulary(counts, job.counts["documents"], job.settings.max_words)
        vocabulary = with_vectors(vocabulary, texts, job.settings.seed)
    storage.write_vocabulary(file := job.scratch / storage.VOCABULARY_FILE, vocabulary)
    return file


def plan_samples(job: Job, findings: DataFrame, request: Request) -> sample.Plan:
    names = [term.name for term in request.terms]
    rows = scan.term_samples(findings, job.settings.sample_size).toArrow()
    sizes, cutoffs = np.zeros(len(names), np.int64), np.full(len(names), -1)
    sizes[rows["term"]], cutoffs[rows["term"]] = rows["size"], rows["cutoff"]
    compounds = {names[row["term"]]: row["compounds"] for row in rows.to_pylist() if row["compounds"]}
    job.details["compounds"] = dict(sorted(compounds.items()))
    labelled_terms = np.searchsorted(names, np.array([span.term for span in request.labels], str))
    labelled_ranks = sample_ranks([span.doc_id for span in request.labels], job.settings.seed)
    shards = sample.assign_shards(sizes, job.spark.sparkContext.defaultParallelism, job.settings.shards)
    return sample.Plan(cutoffs, shards, sample.pair_keys(labelled_terms, labelled_ranks))


def fit_models(job: Job, documents: DataFrame, request: Request, plan: sample.Plan, vocabulary: Path) -> Path:
    sampled = sample.sample(documents, request.terms, plan, job.settings.seed)
    fitted = fit.fit(sampled, ship(job.spark, vocabulary, job.scratch), request, plan.cutoff, job.settings)
    parts = (job.output.download(part, job.scratch) for part in job.output.write("fitted", fitted))
    batches = (batch for part in parts for batch in pq.ParquetFile(part).iter_batches(batch_size=64))
    storage.write_models(file := job.scratch / storage.MODELS_FILE, request.terms, batches)
    job.add_files("models", [vocabulary, file])
    return file


def earlier_models(job: Job, location: str) -> tuple[Path, Path]:
    """An earlier run's vocabulary and models, copied so that a new run there can't take them away."""
    earlier = Output(job.spark, location)
    if not (snapshot := earlier.published()) or "models" not in snapshot["tables"]:
        raise InputError(f"{location}: holds no models; give the --out folder of a finished `wsd run`")
    job.details["model"] = earlier.root
    for part in snapshot["tables"]["models"]:
        earlier.download(part, job.scratch)
    return job.scratch / storage.VOCABULARY_FILE, job.scratch / storage.MODELS_FILE


def tag_documents(job: Job, documents: DataFrame, vocabulary: Path, models_file: Path) -> pa.Table:
    """Write the mentions and the senses, and return the senses."""
    shipped = [ship(job.spark, file, job.scratch) for file in (vocabulary, models_file)]
    mentions = job.table("mentions", tag.tag(documents, *shipped), MENTIONS)
    counts, models = senses.sense_counts(mentions).toArrow(), storage.StoredModels(models_file)
    job.add_table("senses", table := senses.senses_table(counts, models))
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
