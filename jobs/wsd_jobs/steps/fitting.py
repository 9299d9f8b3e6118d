"""Fit models, gather them into one file, and fetch those of an earlier run."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_core.errors import InputError
from wsd_core.models import storage
from wsd_jobs.job import Job
from wsd_jobs.request import Request
from wsd_jobs.rows import Rows
from wsd_jobs.stages import fit, sample
from wsd_jobs.stages.shipping import ship
from wsd_jobs.storage.output import Output


class Models(NamedTuple):
    """Files on the driver."""

    vocabulary: Path
    models: Path


class Samples(NamedTuple):
    plan: sample.Plan
    shards: Rows  # one partition each


def published_models(job: Job, source: Output) -> Models:
    """Copies, so that a new run there can't take them away."""
    if not (snapshot := source.published()) or "models" not in snapshot.tables:
        raise InputError(f"{source.root}: holds no models; give the --out folder of a finished `wsd run`")
    (folder := job.scratch / "earlier").mkdir()
    for part in snapshot.tables["models"]:
        source.download(part, folder)
    return Models(folder / storage.VOCABULARY_FILE, folder / storage.MODELS_FILE)


def _fitted_models(
    job: Job, parts: list[str], lineages: dict[str, str], failures: dict[str, str]
) -> Iterator[pa.RecordBatch]:
    """The stored models, a few at a time. Fills in each term's lineage or failure on the way."""
    for part in parts:
        for batch in pq.ParquetFile(job.output.download(part, job.scratch)).iter_batches(batch_size=64):
            for row in batch.select(["name", "lineage", "failure"]).to_pylist():
                (failures if row["failure"] else lineages)[row["name"]] = row["failure"] or row["lineage"]
            yield batch.filter(batch["failure"].is_null()).select(storage.STORED.names)


def draw_samples(job: Job, documents: Rows, request: Request, plan: sample.Plan) -> Samples:
    pieces = sample.sample(documents, request, plan, job.settings.seed)
    return Samples(plan, job.output.shuffle(pieces, int(plan.shard.max(initial=0)) + 1))


def fit_models(
    job: Job,
    request: Request,
    samples: Samples,
    vocabulary: Path,
    earlier: Path | None = None,
) -> Models:
    """Fit the plan's terms. The others keep their models in `earlier`."""
    lineages = {row["term"]: row["lineage"] for row in job.earlier_rows("_lineages")}
    (plan, sampled), shipped = samples, ship(job.spark, vocabulary, job.scratch)
    parts = job.keep(fit.fit(sampled, shipped, request, plan.cutoff, lineages, job.settings))
    chosen = pa.array(request.names).filter(plan.wanted)
    kept = storage.StoredModels(earlier).table if earlier else storage.STORED.empty_table()
    others = (batch.filter(pc.invert(pc.is_in(batch["name"], chosen))) for batch in kept.to_batches())
    failures: dict[str, str] = {}
    batches = filter(len, chain(others, _fitted_models(job, parts, lineages, failures)))
    storage.write_models(file := job.scratch / storage.MODELS_FILE, request.terms, batches)
    if failures and not storage.StoredModels(file):
        raise InputError(f"no term could be fitted; {min(failures)!r}: {failures[min(failures)]}")
    job.add_files("models", [vocabulary, file])
    job.add_table("_lineages", pa.table({"term": list(lineages), "lineage": list(lineages.values())}))
    job.details |= {"fitted_terms": chosen.to_pylist(), "failed_terms": dict(sorted(failures.items()))}
    return Models(vocabulary, file)
