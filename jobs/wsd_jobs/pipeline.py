"""`wsd run` and `wsd tag`, from top to bottom."""

from collections.abc import Sequence

import pyarrow as pa

from wsd_core.models.storage import StoredModels
from wsd_jobs.job import Job, open_job
from wsd_jobs.request import Request
from wsd_jobs.rows import Rows
from wsd_jobs.settings import Settings
from wsd_jobs.steps import discovering, fitting, labels, reading, scanning, tagging, updating
from wsd_jobs.storage.output import Output
from wsd_jobs.summary import Outcome

TABLES = ["documents", "definitions", "mentions", "senses", "models", "report"]


def run(
    inputs: Sequence[str],
    out: str,
    request: Request,
    settings: Settings,
    refit: bool = False,
    rebuild: bool = False,
) -> Outcome:
    _check(request, settings)
    with open_job("run", out, settings, TABLES) as job:
        files = reading.list_files(job, inputs, request, rebuild)
        undiscovered = discovering.is_wanted(job, request)
        if undiscovered and not (refit or rebuild) and (kept := discovering.with_earlier_terms(job, request)):
            request, undiscovered = kept, False
        if not (refit or rebuild or undiscovered) and updating.nothing_is_new(job, request):
            return Outcome(out, job.earlier.run, job.earlier_rows("senses"), written=False)
        with job.stage("ingest"):
            corpus = reading.read_corpus(job, files, rebuild)
            documents = reading.with_given_spans(corpus.documents, request, request.terms)
        if undiscovered:
            with job.stage("discover"):
                request = discovering.with_discovered_terms(job, documents, request)
                _check(request, settings)
        asked, request = request, labels.place_labels(job, documents, request)
        if updating.models_hold(job, corpus, request) and not refit:
            senses = _update(job, corpus, request)
        else:
            senses = _fit_all(job, documents, request)
        updating.remember(job, request, asked, senses)
        return Outcome(out, job.publish(), senses.to_pylist())


def _fit_all(job: Job, documents: Rows, request: Request) -> pa.Table:
    """Returns the senses, as `_update` does."""
    with job.stage("scan"):
        findings = scanning.scan_documents(job, documents, request.terms, job.counts["documents"])
    with job.stage("statistics"):
        words = scanning.gather_words(job, findings)
        plan = job.meanwhile(scanning.plan_samples, job, findings, request, request.names)
        samples = job.meanwhile(lambda: fitting.draw_samples(job, documents, request, plan.result()))
        job.meanwhile(scanning.write_definitions, job, scanning.found(job, findings, "definition"))
        vocabulary = scanning.learn_vocabulary(job, *words)
    with job.stage("fit"):
        models = fitting.fit_models(job, request, samples.result(), vocabulary)
    with job.stage("tag"):
        return tagging.write_tags(job, models, tagging.tagged(job, documents, models))


def _update(job: Job, corpus: reading.Corpus, request: Request) -> pa.Table:
    """Tag the new documents with the models as they are, then refit the terms that need it."""
    with job.stage("update"):
        models = updating.keep_models(job)
        job.meanwhile(updating.update_definitions, job, corpus)
        mentions = updating.update_mentions(job, corpus, models)
        stale = updating.stale_terms(job, mentions, request)
    if stale:
        with job.stage("scan"):
            documents = updating.documents_with(job, corpus.documents, mentions, stale)
            findings = scanning.scan_documents(job, documents, request.terms)
            plan = scanning.plan_samples(job, findings, request, stale)
        with job.stage("fit"):
            samples = fitting.draw_samples(job, documents, request, plan)
            models = fitting.fit_models(job, request, samples, models.vocabulary, models.models)
        mentions = updating.replace_terms(mentions, tagging.tagged(job, documents, models), stale)
    with job.stage("tag"):
        return tagging.write_tags(job, models, *mentions)


def tag(inputs: Sequence[str], model: str, out: str, request: Request, settings: Settings) -> Outcome:
    with open_job("tag", out, settings, TABLES) as job:
        files = reading.list_files(job, inputs, request, rebuild=True)
        source = Output(lambda: job.spark, model)
        models, job.details["model"] = fitting.published_models(job, source), source.root
        with job.stage("ingest"):
            documents = reading.read_corpus(job, files, rebuild=True).documents
            documents = reading.with_given_spans(documents, request, StoredModels(models.models).terms)
        with job.stage("tag"):
            senses = tagging.write_tags(job, models, tagging.tagged(job, documents, models))
        return Outcome(out, job.publish(), senses.to_pylist())


def _check(request: Request, settings: Settings) -> None:
    """Refuse now what would otherwise fail after the corpus has been read."""
    from wsd_core.fitting import check_supervision

    labelled = {span.term for span in request.labels}
    for term in request.terms:
        check_supervision(
            settings.method_for(term), term.name, term.name in labelled, term.name in request.seeds
        )
