"""Choose the mentions that are most worth labelling, as a table that comes back as a labels file."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.features.contexts import Contexts, Documents
from wsd_core.naming import snippet
from wsd_core.results.choosing import choose
from wsd_core.results.run import Run
from wsd_core.sampling import lowest_ranks, sample_ranks
from wsd_core.text.buffers import as_strings
from wsd_core.text.matching import given_mentions

SHEET = pa.schema(
    {"term": pa.string(), "sense": pa.string(), "suggested": pa.string(), "context": pa.string()}
    | {"confidence": pa.float64(), "why": pa.string()}
    | {"doc_id": pa.string(), "start": pa.int32(), "end": pa.int32()}
)
PER_TERM = 20
MAX_POOL = 2000  # mentions of one term to choose from
POOLED = 100_000  # mentions, of all terms, whose documents are in memory together
CONTEXT_REACH = 150


def review(run: Run, terms: Sequence[str] = (), per_term: int = PER_TERM) -> Iterator[pa.Table]:
    """Tables of `SHEET`: `per_term` new mentions for each term, and every label that the run already has."""
    terms = run.find_terms(terms)
    size = min(MAX_POOL, max(5 * per_term, POOLED // max(len(terms), 1)))
    labelled = list(run.mentions(pc.field("source") == "label"))
    for first in range(0, len(terms), step := POOLED // size):
        some = pc.field("term").isin(terms[first : first + step])
        if len(pool := _pool(run, some, size, [table.filter(some) for table in labelled])):
            yield from _sheets(run, pool, per_term)
    if others := [rest for table in labelled if len(rest := table.filter(~pc.field("term").isin(terms)))]:
        yield from _sheets(run, pa.concat_tables(others), 0)


def _pool(run: Run, where: pc.Expression, size: int, labelled: list[pa.Table]) -> pa.Table:
    """Each term's labels, a random sample of its other mentions, and each sense's most confident one."""
    kept: list[pa.Table] = []
    # A sense with no keywords is known only from its definitions, and there is nothing to correct in it.
    fitted = run.senses.filter(pc.list_value_length(pc.field("keywords")) > 0)["sense_id"]
    guess, sure = pc.field("source") == "model", pc.field("source") == "definition"
    where &= pc.field("sense_id").is_valid() & (guess | sure & pc.field("sense_id").isin(fitted))
    for piece in run.mentions(where):
        table = pa.concat_tables([*kept, piece])
        # The offset joins the document's rank, so that a document with many mentions can't fill the pool.
        place = pc.binary_join_element_wise(table["doc_id"], table["start"].cast(pa.string()), " ")
        ranks, doubt = sample_ranks(place, 0), 1 - table["confidence"].to_numpy()
        guessed = np.flatnonzero(pc.equal(table["source"], "model").to_numpy())
        sampled = guessed[lowest_ranks(_codes(table["term"])[guessed], ranks[guessed], size)]
        order = np.argsort(ranks)
        typical = order[lowest_ranks(_codes(table["sense_id"])[order], doubt[order], 1)]
        kept = [table.take(np.union1d(sampled, typical))]
    return pa.concat_tables([*kept, *labelled]) if kept or labelled else pa.table({})


def _codes(column: pa.ChunkedArray) -> np.ndarray:
    return pc.index_in(column, column.unique()).to_numpy()


def _sheets(run: Run, pool: pa.Table, per_term: int) -> Iterator[pa.Table]:
    """One table for each term of the pool."""
    pool = pool.sort_by([(column, "ascending") for column in ("term", "doc_id", "start", "end")])
    found = run.documents(pool["doc_id"].unique())
    texts = as_strings(found["text"])
    doc = pc.index_in(pool["doc_id"], found["doc_id"]).to_numpy()
    for rows in np.split(np.arange(len(pool)), np.flatnonzero(np.diff(_codes(pool["term"]))) + 1):
        mentions = pool.take(rows)
        # Each mention gets its own copy of its document, and so its own features.
        documents = Documents(texts.take(doc[rows]), run.tagger.vocabulary)
        spans = np.zeros(len(rows)), np.arange(len(rows)), mentions["start"], mentions["end"]
        contexts = Contexts(mentions["term"][0].as_py(), documents, given_mentions(documents.tokens, *spans))
        chosen, why = choose(contexts, mentions, per_term)
        yield _sheet(mentions.take(chosen), documents.texts.take(chosen).to_pylist(), why)


def _sheet(mentions: pa.Table, texts: list[str], why: list[str]) -> pa.Table:
    rows = [
        mention
        | {
            "sense": mention["sense"] if mention["source"] == "label" else None,
            "suggested": mention["sense"],
            "context": snippet(text, mention["start"], mention["end"], CONTEXT_REACH),
            "confidence": round(mention["confidence"], 2),
            "why": reason,
        }
        for mention, text, reason in zip(mentions.to_pylist(), texts, why, strict=True)
    ]
    return pa.Table.from_pylist(rows, SHEET)
