"""Fit the terms of each shard in one task."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts, Documents
from wsd_core.models.storage import STORED, pack_model, read_vocabulary
from wsd_jobs.request import Request, Span
from wsd_jobs.rows import Batches, Rows
from wsd_jobs.settings import Settings
from wsd_jobs.stages.shipping import load_shipped
from wsd_jobs.stages.spans import mentions_in

# A term has either a model and the `Lineage` of its sense ids, as JSON, or a failure.
FITTED = pa.schema([*STORED, ("lineage", pa.string()), ("failure", pa.string())])


def _labels(contexts: Contexts, request: Request) -> list[str | None]:
    if not request.labels:
        return [None] * len(contexts)
    mentions = contexts.mentions
    ids = contexts.documents.ids.take(mentions.doc).to_pylist()
    spans = zip(ids, mentions.start.tolist(), mentions.end.tolist(), strict=True)
    return [
        label.sense if (label := request.labels.get(Span(contexts.term, *span))) else None for span in spans
    ]


def _fit_one(
    contexts: Contexts, added: np.ndarray, request: Request, lineage: str, settings: Settings
) -> pa.RecordBatch:
    # Imported here, so that `wsd tag` doesn't wait for scikit-learn.
    from wsd_core.fitting import fit_term
    from wsd_core.methods.base import Supervision
    from wsd_core.sense_ids import Lineage, keep_ids

    supervision = Supervision.of(_labels(contexts, request), request.seeds.get(contexts.term, ()), added)
    model = fit_term(contexts, settings.method_for(request.terms[contexts.mentions.term[0]]), supervision)
    after = keep_ids(model, contexts, supervision.senses, Lineage.model_validate_json(lineage))
    return pack_model(model).append_column("lineage", [after.model_dump_json()])


def _failure(term: str, error: Exception) -> pa.RecordBatch:
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return pa.record_batch({"name": [term], "failure": [" ".join(cause.split())]})


def fit(
    sample: Rows,
    vocabulary_file: str,
    request: Request,
    cutoffs: np.ndarray,
    lineages: Mapping[str, str],
    settings: Settings,
) -> Rows:
    """One row of `FITTED` for each term in the sample."""
    request = replace(request, mentions=None)  # They are in the sample already.

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        if not (rows := list(batches)):
            return
        # A shuffle keeps no order.
        shard = pa.Table.from_batches(rows).sort_by([("rank", "ascending"), ("doc_id", "ascending")])
        del rows
        documents = Documents(shard["text"], load_shipped(read_vocabulary, vocabulary_file), shard["doc_id"])
        mentions, ranks = mentions_in(shard, documents.tokens, None), shard["rank"].to_numpy()
        for _, contexts in documents.contexts(mentions, request.names):
            added = ranks[contexts.mentions.doc] > cutoffs[contexts.mentions.term[0]]
            try:
                fitted = _fit_one(contexts, added, request, lineages.get(contexts.term, "{}"), settings)
            except Exception as error:  # One term's failure must not lose the others' work.
                fitted = _failure(contexts.term, error)
            yield fitted

    return sample.map(work, FITTED)
