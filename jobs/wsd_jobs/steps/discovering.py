"""Choose the terms when the user lists none."""

from dataclasses import replace

from wsd_core.errors import InputError
from wsd_core.text.terms import Term
from wsd_jobs.job import Job
from wsd_jobs.request import Request
from wsd_jobs.rows import Rows
from wsd_jobs.stages.discovery import discover


def _limits(job: Job) -> dict[str, int]:
    return {"abbreviations": job.settings.discover_abbreviations, "words": job.settings.discover_words}


def _with_terms(job: Job, request: Request, names: list[str]) -> Request:
    job.details["discovered"] = _limits(job) | {"terms": names}
    return replace(request, terms=[Term(name) for name in sorted({*names, *request.names})])


def is_wanted(job: Job, request: Request) -> bool:
    """Labels or seeds alone name the terms, unless they correct a run that discovered its own."""
    return not request.lists_terms and (not request.terms or "discovered" in job.earlier.run)


def with_earlier_terms(job: Job, request: Request) -> Request | None:
    """Updates keep the terms that were discovered, since a new list would refit every model."""
    earlier = job.earlier.run.get("discovered")
    if earlier and earlier.items() >= _limits(job).items():
        return _with_terms(job, request, earlier["terms"])
    return None


def with_discovered_terms(job: Job, documents: Rows, request: Request) -> Request:
    names = discover(documents, **_limits(job), seed=job.settings.seed)["term"].to_pylist()
    if not names and not request.terms:
        raise InputError(
            f"{job.details['inputs'][0]['path']}: no abbreviation is defined in competing ways; "
            "give --term or --terms, or --set discover_words=20"
        )
    return _with_terms(job, request, names)
