"""Choose each term's documents and send them to its shard. Only these texts are shuffled."""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from wsd_core.sampling import HIGHEST_RANK, sample_ranks
from wsd_core.text.matching import Matcher
from wsd_core.text.tokens import tokenize
from wsd_jobs.request import Request
from wsd_jobs.rows import Batches, Rows
from wsd_jobs.stages.spans import SPANS, mentions_in, spans_column

SAMPLE = pa.schema(
    {"shard": pa.int32(), "doc_id": pa.string(), "rank": pa.int64(), "text": pa.string()}
).append(SPANS)
SHARD_DOCUMENTS = 30_000  # A task holds its whole shard in memory.
TERM_OVERHEAD = 100  # what a term costs to fit beyond its documents, in documents
# A sense that is too rare for the random sample gets in through the documents that define it.
LONG_FORMS, FORM_DOCUMENTS, FEWEST_FORM_DOCUMENTS = 100, 5, 3


class Plan(NamedTuple):
    """A term's sample is its documents up to a rank, and some that are added on purpose."""

    wanted: np.ndarray  # by term: is it to be fitted?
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


def defining_documents(definitions: DataFrame) -> DataFrame:
    """The term and rank of the first few documents of each of a term's commonest long forms."""
    forms = definitions.repartition("term").groupBy("term", F.lower("long_form").alias("form"))
    ranks = forms.agg(F.collect_set("rank").alias("ranks"))
    lowest = F.slice(F.sort_array("ranks"), 1, FORM_DOCUMENTS)
    counted = ranks.select("term", "form", F.size("ranks").alias("n"), lowest.alias("ranks"))
    place = F.row_number().over(Window.partitionBy("term").orderBy(F.desc("n"), "form"))
    common = counted.where(F.col("n") >= FEWEST_FORM_DOCUMENTS).withColumn("place", place)
    return common.where(F.col("place") <= LONG_FORMS).select("term", F.explode("ranks").alias("rank"))


def _outlived(request: Request, plan: Plan) -> pa.Table:
    """The stored texts of labels whose documents have changed. They rank last, and have only those spans."""
    index, rows = {name: at for at, name in enumerate(request.names)}, dict[tuple[str, int], Any]()
    for span, label in request.labels.items():
        if label.outlived and plan.wanted[term := index[span.term]]:
            row = {"shard": plan.shard[term], "doc_id": span.doc_id, "rank": HIGHEST_RANK, "text": label.text}
            spans = rows.setdefault((span.doc_id, plan.shard[term]), row | {"spans": []})["spans"]
            spans += term, span.start, span.end
    return pa.Table.from_pylist(list(rows.values()), SAMPLE)


def sample(documents: Rows, request: Request, plan: Plan, seed: int) -> list[Rows]:
    """The rows to shuffle. A document that several of a shard's terms need is sent once."""
    terms = request.terms

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        matcher = Matcher(terms)
        for batch in batches:
            ranks = sample_ranks(batch["doc_id"], seed)
            mentions = mentions_in(batch, tokenize(batch["text"]), matcher)
            rank = ranks[mentions.doc]
            wanted = (rank <= plan.cutoff[mentions.term]) | np.isin(
                pair_keys(mentions.term, rank), plan.added
            )
            rows = np.flatnonzero(wanted & plan.wanted[mentions.term])
            chosen = mentions.take(rows[np.argsort(plan.shard[mentions.term[rows]], kind="stable")])
            shard = plan.shard[chosen.term]
            first_rows = np.flatnonzero(np.diff(shard.astype(np.int64) << 32 | chosen.doc, prepend=-1))
            doc = chosen.doc[first_rows]
            spans = spans_column(first_rows, chosen.term, chosen.start, chosen.end)
            columns = shard[first_rows], batch["doc_id"].take(doc), ranks[doc], batch["text"].take(doc), spans
            yield pa.record_batch(list(columns), schema=SAMPLE)

    pieces = [documents.map(work, SAMPLE)]
    if outlived := _outlived(request, plan):
        pieces.append(Rows(documents.source.sparkSession.createDataFrame(outlived), SAMPLE))
    return pieces
