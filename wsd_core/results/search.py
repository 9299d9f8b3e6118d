"""Find the documents that use a sense."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.definitions.spelling import plain_words
from wsd_core.errors import InputError
from wsd_core.naming import snippet
from wsd_core.results.export import confident
from wsd_core.results.names import terms_like
from wsd_core.results.run import Run

HITS = pa.schema(
    {"doc_id": pa.string(), "year": pa.int32(), "sense": pa.string(), "mentions": pa.int64()}
    | {"confidence": pa.float64(), "context": pa.string()}
)
CONTEXT_REACH = 60
# A query's words must raise a sense's probability by so much, and to so much.
MIN_SHIFT, MIN_PROBABILITY = 0.01, 1 / 3

Row = dict[str, Any]


class Meaning(NamedTuple):
    term: str
    sense_id: str
    sense: str
    probability: float | None = None  # if it was inferred, not named


def interpret(run: Run, query: str) -> list[Meaning]:
    """The senses that a query names, or else the likeliest sense of its first term."""
    senses = run.senses.select(["term", "sense_id", "sense", "long_forms"]).to_pylist()
    if named := _named(senses, query):
        return named
    term, before, after = _first_term(run, query)
    own = [sense for sense in senses if sense["term"] == term]
    if len(named := _named(own, f"{before} {after}") or _partly_named(own, f"{before} {after}")) == 1:
        return named
    return [_meaning(own[0])] if len(own) == 1 else [_inferred(run, own, before, after)]


def _meaning(sense: Row, probability: float | None = None) -> Meaning:
    return Meaning(sense["term"], sense["sense_id"], sense["sense"], probability)


def _named(senses: list[Row], query: str) -> list[Meaning]:
    """By id, else by name, else by any long form. Several terms may have a sense of one name."""
    key = long_form_key(query)
    found = [sense for sense in senses if sense["sense_id"] == query.strip()]
    found = found or [s for s in senses if key and long_form_key(s["sense"]) == key]
    found = found or [s for s in senses if key and key in map(long_form_key, s["long_forms"])]
    return list(map(_meaning, found))


def _partly_named(senses: list[Row], words: str) -> list[Meaning]:
    typed = set(plain_words(words))
    return [_meaning(sense) for sense in senses if typed and typed <= set(plain_words(sense["sense"]))]


def _first_term(run: Run, query: str) -> tuple[str, str, str]:
    """The term, and the text before and after it. Letter case counts, unless that finds no term."""
    for found in run.tagger.tag_text(query):
        if found.term in run.terms:
            return found.term, query[: found.start], query[found.end :]
    for word in re.finditer(r"\S+", query):
        if len(terms := terms_like(word[0], run.terms)) == 1:
            return terms[0], query[: word.start()], query[word.end() :]
    raise InputError(f"{query!r} names no sense and holds no term; `wsd show {run.folder}` lists them")


def _inferred(run: Run, senses: list[Row], before: str, after: str) -> Meaning:
    """Words that the model doesn't know would give the commonest sense, so they are refused."""
    term = senses[0]["term"]
    # An unknown word in the place of each of the query's leaves only the words themselves as evidence.
    blank = [re.sub(r"\w+", "qzxqz", words) for words in (before, after)]
    with_words, without = _probabilities(run, term, before, after), _probabilities(run, term, *blank)
    favoured = [s for s in senses if with_words.get(s["sense"], 0) >= without.get(s["sense"], 0) + MIN_SHIFT]
    best = max(favoured, key=lambda sense: with_words[sense["sense"]], default=None)
    if best is None or with_words[best["sense"]] < MIN_PROBABILITY:
        names = ", ".join(repr(sense["sense"]) for sense in senses[:10])
        raise InputError(
            f"the query doesn't tell the senses of {term!r} apart; add words, or name one: {names}"
        )
    return _meaning(best, with_words[best["sense"]])


def _probabilities(run: Run, term: str, before: str, after: str) -> dict[str, float]:
    tagged = run.tagger.tag_text(before + term + after)
    return next((found.probabilities for found in tagged if found.term == term), {})


def documents_using(
    run: Run, sense_ids: Sequence[str], min_confidence: float = 0, limit: int | None = None
) -> Iterator[pa.Table]:
    """One row a document, as `HITS`, with its most confident mention. They come in the corpus's order."""
    where = pc.field("sense_id").isin(sense_ids) & confident(min_confidence)
    for documents, mentions in run.tagged_documents(where, untagged=False):
        mentions = mentions.sort_by([("doc", "ascending"), ("confidence", "descending")])
        doc, first, counts = np.unique(mentions["doc"].to_numpy(), return_index=True, return_counts=True)
        best, found, counts = mentions.take(first[:limit]), documents.take(doc[:limit]), counts[:limit]
        spans = (column.to_pylist() for column in (found["text"], best["start"], best["end"]))
        contexts = [snippet(text, start, end, CONTEXT_REACH) for text, start, end in zip(*spans, strict=True)]
        confidence = best["confidence"].to_numpy().astype(float).round(4)
        yield pa.table(
            [found["doc_id"], found["year"], best["sense"], counts, confidence, contexts], schema=HITS
        )
        if limit is not None and (limit := limit - len(found)) == 0:
            return
