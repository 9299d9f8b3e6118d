"""`wsd run` and `wsd tag`, from top to bottom."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wsd_core.errors import InputError
from wsd_core.models.storage import StoredModels
from wsd_jobs import steps
from wsd_jobs.job import Job
from wsd_jobs.progress import Stages
from wsd_jobs.request import Request
from wsd_jobs.session import spark_session
from wsd_jobs.settings import Settings
from wsd_jobs.storage.output import Output
from wsd_jobs.summary import Outcome

TABLES = ["documents", "definitions", "mentions", "senses", "models"]


@contextmanager
def _job(command: str, out: str, settings: Settings) -> Iterator[Job]:
    started = time.time()
    with spark_session(settings) as spark, TemporaryDirectory(prefix="wsd-") as scratch:
        output = Output(spark, out)
        with output.writing(command, TABLES):
            yield Job(command, spark, settings, output, Path(scratch), Stages(spark), started)


def _check(request: Request, settings: Settings) -> None:
    """Refuse now what would otherwise fail after the corpus has been read."""
    from wsd_core.fitting import check_supervision

    if not request.terms:
        raise InputError("no terms: give --terms, --term or --mentions")
    labelled = {span.term for span in request.labels}
    for term in request.terms:
        check_supervision(
            settings.method_for(term), term.name, term.name in labelled, term.name in request.seeds
        )


def run(inputs: Sequence[str], out: str, request: Request, settings: Settings) -> Outcome:
    _check(request, settings)
    with _job("run", out, settings) as job:
        with job.stage("ingest"):
            documents = steps.read_documents(job, inputs, request, request.terms)
        with job.stage("scan"):
            findings = steps.scan_documents(job, documents, request)
            plan = steps.plan_samples(job, findings, request)
        with job.stage("statistics"):
            vocabulary = steps.learn_vocabulary(job, findings)
        with job.stage("fit"):
            models = steps.fit_models(job, documents, request, plan, vocabulary)
        with job.stage("tag"):
            senses = steps.tag_documents(job, documents, vocabulary, models)
        return Outcome(out, job.publish(), senses)


def tag(inputs: Sequence[str], model: str, out: str, request: Request, settings: Settings) -> Outcome:
    with _job("tag", out, settings) as job:
        vocabulary, models = steps.earlier_models(job, model)
        with job.stage("ingest"):
            documents = steps.read_documents(job, inputs, request, StoredModels(models).terms)
        with job.stage("tag"):
            senses = steps.tag_documents(job, documents, vocabulary, models)
        return Outcome(out, job.publish(), senses)
