"""One pass over the documents for everything that fitting needs to know first."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from wsd_core.definitions.linking import nearest_definitions
from wsd_core.definitions.mining import DEFINITIONS as MINED
from wsd_core.definitions.mining import find_definitions
from wsd_core.features.vectors import MAX_DOCUMENTS
from wsd_core.features.vocabulary import WORD_COUNTS, count_words
from wsd_core.sampling import HIGHEST_RANK, lowest_ranks, sample_ranks
from wsd_core.text.matching import Matcher, Mentions
from wsd_core.text.terms import Term
from wsd_core.text.tokens import Tokens, span_texts, tokenize
from wsd_jobs.rows import Batches, Rows, Shuffle
from wsd_jobs.settings import Settings
from wsd_jobs.stages.spans import mentions_in

DEFINITIONS = pa.schema([pa.field("doc_id", pa.string()), *(f for f in MINED if f.name != "doc")])
# A UDF has one result, so each row has a kind, and uses only that kind's columns:
#   word        hash, word, documents      a word's count in one partition
#   term        term, ranks, compounds     a term's lowest ranks in one partition
#   text        rank, text                 a document of the sample for word vectors
#   definition  all of DEFINITIONS, rank, and term if it defines one
FINDINGS = pa.schema(
    {"kind": pa.string(), "hash": pa.int64(), "word": pa.string(), "documents": pa.int64()}
    | {"term": pa.int32(), "ranks": pa.list_(pa.int64()), "compounds": pa.int64()}
    | {"rank": pa.int64(), "text": pa.string()}
    | {field.name: field.type for field in DEFINITIONS}
)
WORDS, TEXTS = (pa.schema(map(FINDINGS.field, names)) for names in (WORD_COUNTS.names, ("rank", "text")))
COLUMNS = {"word": WORDS, "text": TEXTS, "definition": DEFINITIONS}  # by kind
PARTITION_DOCUMENTS = 400_000  # whose words are summed in one task


def _marked(kind: str, table: pa.Table) -> pa.Table:
    return table.append_column("kind", pa.repeat(kind, len(table)))


def _sum_words(counts: list[pa.Table]) -> pa.Table:
    merged = pa.concat_tables(counts).group_by("hash", use_threads=False)
    merged = merged.aggregate([("word", "min"), ("documents", "sum")])
    return merged.rename_columns({"word_min": "word", "documents_sum": "documents"})


def _definitions(batch: pa.RecordBatch, tokens: Tokens, mentions: Mentions, ranks: np.ndarray) -> pa.Table:
    definitions = find_definitions(batch["text"])
    forms = span_texts(tokens, mentions.doc, mentions.start_byte, mentions.end_byte)
    nearest = nearest_definitions(definitions, mentions.doc, mentions.start, forms)
    term = np.full(len(definitions), -1, np.int32)
    term[nearest[nearest >= 0]] = mentions.term[nearest >= 0]
    doc = definitions["doc"].to_numpy()
    added = {"doc_id": batch["doc_id"].take(doc), "rank": ranks[doc], "term": pa.array(term, mask=term < 0)}
    return pa.table(dict(zip(definitions.column_names, definitions.columns, strict=True)) | added)


def scan(documents: Rows, terms: Sequence[Term], settings: Settings, n_documents: int = 0) -> Rows:
    """Words and texts are gathered only from a whole corpus, whose size is then given."""
    # Ranks are uniform, so this lets through a few more documents than the word vectors need.
    vector_cutoff = (
        min(HIGHEST_RANK, HIGHEST_RANK * (MAX_DOCUMENTS + 2000) // n_documents) if n_documents else -1
    )

    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        matcher, compounds = Matcher(terms), np.zeros(len(terms), np.int64)
        words: list[pa.Table] = []
        term, rank = np.zeros(0, np.int64), np.zeros(0, np.int64)
        for batch in batches:
            tokens, ranks = tokenize(batch["text"]), sample_ranks(batch["doc_id"], settings.seed)
            mentions = mentions_in(batch, tokens, matcher, compounds)
            if n_documents:
                words = [_sum_words([*words, count_words(tokens)])]
            pairs = np.unique(mentions.term.astype(np.int64) << 32 | mentions.doc)
            term, rank = np.r_[term, pairs >> 32], np.r_[rank, ranks[pairs & 0xFFFFFFFF]]
            kept = lowest_ranks(term, rank, settings.sample_size)
            term, rank = term[kept], rank[kept]
            yield _marked(
                "text", pa.table({"rank": ranks, "text": batch["text"]}).filter(ranks <= vector_cutoff)
            )
            yield _marked("definition", _definitions(batch, tokens, mentions, ranks))
        yield from (_marked("word", counts) for counts in words)
        by_term = pa.ListArray.from_arrays(
            np.searchsorted(term, np.arange(len(terms) + 1)).astype(np.int32), rank
        )
        yield _marked(
            "term", pa.table({"term": np.arange(len(terms)), "ranks": by_term, "compounds": compounds})
        )

    return documents.map(work, FINDINGS)


def _kind(findings: DataFrame, kind: str) -> DataFrame:
    return findings.where(F.col("kind") == kind)


def word_counts(words: Rows, max_words: int, n_documents: int, shuffle: Shuffle) -> pa.Table:
    """The commonest words and some more. Their hashes spread them evenly over the partitions."""
    partitions, routed = 1 + n_documents // PARTITION_DOCUMENTS, WORDS.insert(0, pa.field("to", pa.int32()))

    def route(batches: Iterator[pa.RecordBatch]) -> Batches:
        return (
            batch.append_column("to", pa.array(batch["hash"].to_numpy() % partitions)) for batch in batches
        )

    def commonest(batches: Iterator[pa.RecordBatch]) -> Batches:
        counts = _sum_words([pa.Table.from_batches(batches, routed)])
        ranked = counts.sort_by([("documents", "descending"), ("hash", "ascending")])
        yield ranked[: 1000 + 11 * max_words // (10 * partitions)]

    return shuffle([words.map(route, routed)], partitions).map(commonest, WORDS).collect()


def term_samples(findings: DataFrame, sample_size: int) -> DataFrame:
    """Each term's sample: its size and the highest rank in it. Also the term's count of compounds."""
    lowest = F.slice(F.sort_array(F.flatten(F.collect_list("ranks"))), 1, sample_size)
    terms = (
        _kind(findings, "term")
        .groupBy("term")
        .agg(lowest.alias("ranks"), F.sum("compounds").alias("compounds"))
    )
    cutoff = F.coalesce(F.array_max("ranks"), F.lit(-1))
    return terms.select("term", F.size("ranks").alias("size"), cutoff.alias("cutoff"), "compounds")


def sure_definitions(findings: DataFrame) -> DataFrame:
    return _kind(findings, "definition").where(~F.col("needs_support"))
