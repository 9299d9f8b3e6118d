"""Choose each term's documents and send them to its shard. Only these texts are shuffled."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from wsd_core.sampling import sample_ranks
from wsd_core.text.matching import Matcher
from wsd_core.text.terms import Term
from wsd_core.text.tokens import tokenize
from wsd_jobs.stages.arrow import Batches, map_partitions
from wsd_jobs.stages.spans import SPANS, mentions_in, spans_column

SAMPLE = pa.schema(
    {"shard": pa.int32(), "doc_id": pa.string(), "rank": pa.int64(), "text": pa.string()}
).append(SPANS)
SHARD_DOCUMENTS = 30_000  # A task holds its whole shard in memory.
TERM_OVERHEAD = 100  # what a term costs to fit beyond its documents, in documents


class Plan(NamedTuple):
    """A term's sample is its documents up to a rank, and some that are added on purpose."""

    cutoff: np.ndarray  # by term
    shard: np.ndarray  # by term
    added: np.ndarray  # `pair_keys`


def pair_keys(term: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """One number for a term in a document."""
    return np.asarray(rank, np.int64) ^ np.asarray(term, np.int64)


def assign_shards(sizes: np.ndarray, cores: int, n_shards: int | None = None) -> np.ndarray:
    """Balance the terms over shards: the largest first, each to the lightest shard."""
    waves = -(-int(sizes.sum()) // (SHARD_DOCUMENTS * cores))
    loads = [(0, shard) for shard in range(n_shards or cores * max(waves, 1))]
    shards = np.zeros(len(sizes), np.int32)
    for term in np.argsort(-sizes, kind="stable"):
        load, shards[term] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[term]) + TERM_OVERHEAD, int(shards[term])))
    return shards


def sample(documents: DataFrame, terms: Sequence[Term], plan: Plan, seed: int) -> DataFrame:
    """One partition a shard. A document that several of a shard's terms need is sent once."""

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        matcher = Matcher(terms)
        for batch in batches:
            ranks = sample_ranks(batch["doc_id"], seed)
            mentions = mentions_in(batch, tokenize(batch["text"]), matcher)
            rank = ranks[mentions.doc]
            wanted = (rank <= plan.cutoff[mentions.term]) | np.isin(
                pair_keys(mentions.term, rank), plan.added
            )
            rows = np.flatnonzero(wanted)
            chosen = mentions.take(rows[np.argsort(plan.shard[mentions.term[rows]], kind="stable")])
            shard = plan.shard[chosen.term]
            first_rows = np.flatnonzero(np.diff(shard.astype(np.int64) << 32 | chosen.doc, prepend=-1))
            doc = chosen.doc[first_rows]
            spans = spans_column(first_rows, chosen.term, chosen.start, chosen.end)
            columns = shard[first_rows], batch["doc_id"].take(doc), ranks[doc], batch["text"].take(doc), spans
            yield pa.record_batch(list(columns), schema=SAMPLE)

    rows = map_partitions(documents.drop("year"), work, SAMPLE)
    return rows.repartitionById(int(plan.shard.max(initial=0)) + 1, "shard")
