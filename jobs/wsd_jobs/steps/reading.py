"""From the INPUT arguments to the documents table, reading no file that needn't be read."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import functions as F

from wsd_core.reading.files import numbering_gaps
from wsd_core.text.terms import Term
from wsd_jobs import history
from wsd_jobs.job import Job
from wsd_jobs.request import Request
from wsd_jobs.rows import Ids, Rows
from wsd_jobs.stages import events, ingest, spans
from wsd_jobs.storage.files import is_local
from wsd_jobs.storage.inputs import InputFile, list_inputs


class Corpus(NamedTuple):
    documents: Rows
    continued: bool = False  # Is it the last run's corpus, with at most some more files?
    arrived: Rows | None = None  # If those gave any: the documents that are new or revised,
    gone: Ids | None = None  # and the ids of the earlier ones that were revised or deleted.


def list_files(job: Job, arguments: Sequence[str], request: Request, rebuild: bool) -> list[InputFile]:
    spark = None if all(map(is_local, arguments)) else job.spark
    files, passed_over = list_inputs(spark, arguments, request.files.values())
    job.corpus_bytes = sum(file.size for file in files)
    job.history.files = history.identify(files, job.settings, job.past)
    if not rebuild:
        history.refuse_missing(job.past.files, job.history.files)
    job.counts |= {"files": len(files), "files_read": 0}
    job.details |= {
        "inputs": [
            {"path": file.path, "bytes": file.size, "md5_checked": bool(file.checksum)} for file in files
        ],
        "passed_over": passed_over,
        "gaps": numbering_gaps([file.path for file in files]),
        "request": request.files,
    }
    return [file._replace(key=read.key) for file, read in zip(files, job.history.files, strict=True)]


def _finished_parts(job: Job, wanted: set[int]) -> dict[str, set[int]]:
    """The parts of records that unfinished runs left, with their files' keys. No file is in two of them."""
    if not (parts := {part.rpartition("/")[2]: part for part in job.output.staged()}):
        return {}
    records = job.output.frame(
        list(parts.values()), pa.schema({"key": pa.int64()}), ignoreCorruptFiles="true"
    )
    finished: dict[str, set[int]] = {}
    for name, keys in sorted(records.groupBy("_metadata.file_name").agg(F.collect_set("key")).collect()):
        if wanted.issuperset(keys):
            finished[parts[name]], wanted = set(keys), wanted - set(keys)
    return finished


def _records(job: Job, files: Sequence[InputFile]) -> list[str]:
    """Parts that hold the records of these files."""
    finished = _finished_parts(job, {file.key for file in files})
    done = set().union(*finished.values())
    if not (unread := [file for file in files if file.key not in done]):
        return list(finished)
    job.counts["files_read"] += len(unread)
    columns = {str(role): name for role, name in job.settings.columns.items()}
    return [*finished, *job.output.stage(*ingest.read_files(job.spark, unread, columns))]


def read_corpus(job: Job, files: Sequence[InputFile], rebuild: bool) -> Corpus:
    """If a file has changed, all are read again, since the texts that it replaced weren't kept."""
    keys, known = [file.key for file in files], {file.key for file in job.past.files}
    continued = bool(known) and known.issubset(keys) and not rebuild
    if continued and keys == [file.key for file in job.past.files]:
        job.carry("documents", "_events")
        job.counts |= {name: job.earlier.run["counts"][name] for name in ("documents", "skipped_records")}
        return Corpus(job.output.rows(job.tables["documents"], ingest.DOCUMENTS), continued)

    new = [file for file in files if not (continued and file.key in known)]
    parts = _records(job, new)
    pieces = [job.output.rows(parts, events.KEYS)]
    pieces += [job.output.rows(job.earlier.tables["_events"], events.EVENTS)] if continued else []
    resolved = job.table("_events", events.resolve(pieces, files, job.output.shuffle))
    tally = events.tally(stored := job.output.rows(resolved, events.EVENTS), files)
    job.counts |= {"documents": tally.documents, "skipped_records": tally.skipped}
    # Deleting a version uncovers the one before it, whose text only its own file still has.
    uncovering = [files[number] for number in sorted(tally.files) if continued and keys[number] in known]
    parts += _records(job, uncovering) if uncovering else []
    records = job.output.rows(parts, ingest.FILE_RECORDS)
    arrived = events.arrived(records, stored, [file.key for file in (*new, *uncovering)])
    if not continued:
        return Corpus(job.output.rows(job.table("documents", arrived), ingest.DOCUMENTS))
    gone = events.gone(stored)
    kept = job.output.rows(job.earlier.tables["documents"], ingest.DOCUMENTS).without(gone)
    documents = job.output.rows(job.table("documents", kept, arrived), ingest.DOCUMENTS)
    return Corpus(documents, continued, arrived, gone)


def with_given_spans(documents: Rows, request: Request, terms: Sequence[Term]) -> Rows:
    if request.mentions is None:
        return documents
    return spans.with_spans(documents, request.mentions, terms, request.files["mentions"])
