"""Rank a corpus's ambiguous terms. The driver gets only the best ones, and for words a bounded sample."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from threadpoolctl import threadpool_limits

from wsd_core import discovery
from wsd_core.discovery import ABBREVIATIONS, PAIRS, RANKED, WORD_SAMPLE
from wsd_core.text.matching import Matcher
from wsd_core.text.terms import Term
from wsd_jobs.rows import Batches, Ids, Rows

COUNTS = pa.schema({"term": pa.string(), "mentions": pa.int64(), "documents": pa.int64()})


def ranked_abbreviations(documents: Rows) -> DataFrame:
    def mine(batches: Iterator[pa.RecordBatch]) -> Batches:
        return (discovery.defined_pairs(batch["text"]) for batch in batches)

    def rank(batches: Iterator[pa.RecordBatch]) -> Batches:
        return map(discovery.rank_abbreviations, _whole_terms(batches))

    pairs = documents.map(mine, PAIRS).frame.repartition("term")
    summed = pairs.groupBy("term", "long_form").agg(F.sum("documents").alias("documents"))
    by_term = summed.groupBy("term").agg(F.collect_list(F.struct(*PAIRS.names)).alias("pairs"))
    ranked = Rows.of(by_term.where(F.size("pairs") > 1).select("pairs")).map(rank, RANKED).frame
    return ranked.orderBy(F.desc("score"), "term")


def _whole_terms(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    return (pa.Table.from_struct_array(batch["pairs"].flatten()) for batch in batches if len(batch))


def ranked_words(documents: Rows, seed: int) -> pa.Table:
    from wsd_core.corpus import Corpus  # It brings in scikit-learn, which abbreviations don't need.

    ids = documents.select(pa.schema({"doc_id": pa.string()})).frame
    chosen = ids.orderBy(F.xxhash64("doc_id", F.lit(seed)), "doc_id").limit(WORD_SAMPLE).toArrow()
    sample = documents.within(Ids(chosen["doc_id"])).collect().sort_by("doc_id")
    with threadpool_limits(1):
        return discovery.rank_words(Corpus(sample["text"], sample["doc_id"], seed))


def discover(documents: Rows, abbreviations: int = ABBREVIATIONS, words: int = 0, seed: int = 0) -> pa.Table:
    """At most so many abbreviations and then so many words, each kind best first, as `RANKED`."""
    tables = [RANKED.empty_table()]
    if abbreviations:
        tables.append(ranked_abbreviations(documents).limit(abbreviations).toArrow().cast(RANKED))
    if words:
        tables.append(ranked_words(documents, seed)[:words])
    return pa.concat_tables(tables)


def with_counts(ranked: pa.Table, documents: Rows) -> pa.Table:
    """With the `mentions` and `documents` that a run on these terms would find. It takes another pass."""
    terms = list(map(Term, ranked["term"].to_pylist()))

    def count(batches: Iterator[pa.RecordBatch]) -> Batches:
        matcher = Matcher(terms)
        return (discovery.count_mentions(matcher, batch["text"]) for batch in batches)

    counted = documents.map(count, COUNTS).frame.groupBy("term")
    totals = {term: rest for term, *rest in counted.sum("mentions", "documents").collect()}
    for at, name in enumerate(["mentions", "documents"]):
        ranked = ranked.add_column(1 + at, name, pa.array([totals[term.name][at] for term in terms], "int64"))
    return ranked
