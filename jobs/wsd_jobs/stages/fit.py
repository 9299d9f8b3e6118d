"""Fit the terms of each shard in one task."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from wsd_core.features.contexts import Contexts, Documents
from wsd_core.models.storage import STORED, pack_model, read_vocabulary
from wsd_jobs.request import Request, Span
from wsd_jobs.settings import Settings
from wsd_jobs.stages.arrow import Batches, load_shipped, map_partitions
from wsd_jobs.stages.spans import mentions_in


def _labels(contexts: Contexts, request: Request) -> list[str | None]:
    if not request.labels:
        return [None] * len(contexts)
    mentions = contexts.mentions
    ids = contexts.documents.ids.take(mentions.doc).to_pylist()
    spans = zip(ids, mentions.start.tolist(), mentions.end.tolist(), strict=True)
    return [
        label.sense if (label := request.labels.get(Span(contexts.term, *span))) else None for span in spans
    ]


def fit(
    sample: DataFrame, vocabulary_file: str, request: Request, cutoffs: np.ndarray, settings: Settings
) -> DataFrame:
    """One stored model for each term that has mentions."""
    request = replace(request, mentions=None)  # They are in the sample already.

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        # Imported here, so that `wsd tag` doesn't wait for scikit-learn.
        from wsd_core.fitting import fit_term
        from wsd_core.methods.base import Supervision

        if not (rows := list(batches)):
            return
        shard = pa.Table.from_batches(rows).sort_by("rank")  # A shuffle keeps no order.
        del rows
        documents = Documents(shard["text"], load_shipped(read_vocabulary, vocabulary_file), shard["doc_id"])
        mentions, ranks = mentions_in(shard, documents.tokens, None), shard["rank"].to_numpy()
        for _, contexts in documents.contexts(mentions, [term.name for term in request.terms]):
            index = contexts.mentions.term[0]
            added = ranks[contexts.mentions.doc] > cutoffs[index]
            supervision = Supervision.of(
                _labels(contexts, request), request.seeds.get(contexts.term, ()), added
            )
            yield pack_model(fit_term(contexts, settings.method_for(request.terms[index]), supervision))

    return map_partitions(sample, work, STORED)
