"""Mentions as a column of documents. Without that column, a stage searches the text for the terms."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.errors import InputError
from wsd_core.text.matching import Matcher, Mentions, given_mentions
from wsd_core.text.terms import Term
from wsd_core.text.tokens import Tokens
from wsd_jobs.request import name_rows
from wsd_jobs.rows import Batches, Ids, Rows

# Three numbers a mention: the term's index, start and end.
SPANS = pa.field("spans", pa.list_(pa.int32()))
LENGTHS = pa.schema({"doc_id": pa.string(), "length": pa.int32()})


def spans_column(first_rows: np.ndarray, term: np.ndarray, start: np.ndarray, end: np.ndarray) -> pa.Array:
    """One entry for each run of mentions; `first_rows` has the row where each run starts."""
    offsets = 3 * np.r_[first_rows, len(term)]
    return pa.ListArray.from_arrays(
        offsets.astype(np.int32), np.column_stack([term, start, end]).astype(np.int32).ravel()
    )


def mentions_in(
    batch: pa.RecordBatch | pa.Table,
    tokens: Tokens,
    matcher: Matcher | None,
    compounds: np.ndarray | None = None,
) -> Mentions:
    if matcher and SPANS.name not in batch.schema.names:
        return matcher.find(tokens, compounds)
    spans = batch[SPANS.name]
    term, start, end = pc.list_flatten(spans).to_numpy().reshape(-1, 3).T
    doc = np.arange(len(batch)).repeat(pc.list_value_length(spans).fill_null(0).to_numpy() // 3)
    return given_mentions(tokens, term, doc, start, end)


def with_spans(documents: Rows, mentions: pa.Table, terms: Sequence[Term], file: str) -> Rows:
    """The documents with the spans of a mentions file, once every span is known to lie in its document."""
    term = pc.index_in(mentions["term"], pa.array([term.name for term in terms], pa.string()))
    if term.null_count:
        strays = mentions.filter(term.is_null())
        rows, name = name_rows(strays["row"].to_pylist()), strays["term"][0].as_py()
        raise InputError(f"{file}, {rows}: no model for the term {name!r}")
    mentions = mentions.set_column(0, "term", term).sort_by("doc_id")
    ids = mentions["doc_id"].combine_chunks()
    first_rows = np.flatnonzero(np.r_[True, pc.not_equal(ids[1:], ids[:-1])])
    spans = spans_column(first_rows, *(mentions[name].to_numpy() for name in ("term", "start", "end")))
    given = Ids(ids.take(first_rows))

    def measure(batches: Iterator[pa.RecordBatch]) -> Batches:
        return (batch.append_column("length", pc.utf8_length(batch["text"])) for batch in batches)

    def attach(batches: Iterator[pa.RecordBatch]) -> Batches:
        return (batch.append_column(SPANS, spans.take(given.find(batch["doc_id"]))) for batch in batches)

    lengths = documents.within(given).map(measure, LENGTHS).collect()
    _check_spans(mentions, lengths["length"].take(pc.index_in(ids, lengths["doc_id"])), file)
    return documents.map(attach, documents.schema.append(SPANS))


def _check_spans(mentions: pa.Table, lengths: pa.ChunkedArray, file: str) -> None:
    mentions = mentions.append_column("length", lengths).sort_by("row")
    for wrong, problem in (
        (pc.field("length").is_null(), "the corpus has no document {doc_id!r}"),
        (
            pc.field("end") > pc.field("length"),
            "the span {start}-{end} is outside document {doc_id!r}, which has {length} characters",
        ),
    ):
        if rows := mentions.filter(wrong):
            first = rows.slice(0, 1).to_pylist()[0]
            raise InputError(f"{file}, {name_rows(rows['row'].to_pylist())}: {problem.format(**first)}")
