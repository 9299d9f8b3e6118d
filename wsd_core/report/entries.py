"""All that the report says about a term, as plain JSON values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.models.model import MentionMap, Model
from wsd_core.naming import EXAMPLE_REACH, snippet
from wsd_core.report.files import Entry

# Two kinds of row, so that one query gives both. Each uses `term`, `sense_id` and its own columns:
#   a count      year, mentions
#   a doubt      doc_id, confidence, and the mention at start:end in text, a piece of its document
FACTS = pa.schema(
    {"term": pa.string(), "sense_id": pa.string(), "year": pa.int32(), "mentions": pa.int64()}
    | {"doc_id": pa.string(), "confidence": pa.float32()}
    | {"text": pa.string(), "start": pa.int32(), "end": pa.int32()}
)
DOUBTS, DOUBTFUL_BELOW = 6, 0.9
TEXT_REACH = EXAMPLE_REACH + 1  # One character more tells `snippet` that the text goes on.
LONGEST_AXIS = 120  # years; over a longer span, those with no mentions are left out
TERMS_AT_A_TIME = 500

Row = dict[str, Any]


def term_entries(senses: pa.Table, facts: pa.Table, models: Mapping[str, Model]) -> Iterator[Entry]:
    """One for each term of the senses table, commonest first."""
    totals = senses.group_by("term").aggregate([("mentions", "sum")])
    terms = totals.sort_by([("mentions_sum", "descending"), ("term", "ascending")])["term"].combine_chunks()
    for first in range(0, len(terms), TERMS_AT_A_TIME):
        some = terms[first : first + TERMS_AT_A_TIME]
        wanted, is_count = pc.field("term").isin(some), pc.field("mentions").is_valid()
        own = _by_term(senses.filter(wanted).sort_by([("mentions", "descending")]))
        counts = _by_term(facts.filter(wanted & is_count).select(["term", "sense_id", "year", "mentions"]))
        doubts = _by_term(facts.filter(wanted & ~is_count))
        for term in some.to_pylist():
            yield _entry(models[term], own[term], counts[term], doubts[term])


def _by_term(table: pa.Table) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in table.to_pylist():
        rows[row.pop("term")].append(row)
    return rows


def _entry(model: Model, senses: list[Row], counts: list[Row], doubts: list[Row]) -> Entry:
    place = {sense["sense_id"]: at for at, sense in enumerate(senses)}
    forms = [model.term, *(form for sense in senses for form in sense["forms"])]
    for sense in senses:
        sense["examples"] = [_quote(each["doc_id"], each["text"], forms) for each in sense["examples"]]
    return {
        "term": model.term,
        "method": model.method,
        "notes": model.notes,
        "mentions": sum(sense["mentions"] for sense in senses),
        "accuracy": _accuracy(senses),
        "senses": senses,
        "years": _years(counts, place),
        "doubts": _doubts(doubts, place),
        "map": _map(model.map, [place[sense.sense_id] for sense in model.senses]),
    }


def _accuracy(senses: list[Row]) -> float | None:
    """The mean over mentions, if most of them are in senses that have an estimate."""
    known = [sense for sense in senses if sense["estimated_accuracy"] is not None]
    share = sum(sense["share"] for sense in known)
    return sum(s["share"] * s["estimated_accuracy"] for s in known) / share if share > 0.5 else None


def _quote(doc_id: str, marked: str, forms: Sequence[str]) -> Row:
    """A snippet as the text before its mention, the mention, and the text after.

    The document may have square brackets of its own, so those round a known form are preferred.
    """
    pairs = list(re.finditer(r"\[([^][]*)\]", marked))
    best = min(pairs, key=lambda p: (p[1] not in forms, abs(p.start() - EXAMPLE_REACH)), default=None)
    parts = [marked[: best.start()], best[1], marked[best.end() :]] if best else [marked, "", ""]
    return {"doc_id": doc_id, "parts": parts}


def _years(counts: list[Row], place: Mapping[str, int]) -> Row | None:
    """The years, and for each sense its mentions in each of them."""
    if not (years := sorted({row["year"] for row in counts})):
        return None
    if years[-1] - years[0] < LONGEST_AXIS:
        years = list(range(years[0], years[-1] + 1))
    column, mentions = {year: at for at, year in enumerate(years)}, [[0] * len(years) for _ in place]
    for row in counts:
        mentions[place[row["sense_id"]]][column[row["year"]]] += row["mentions"]
    return {"years": years, "mentions": mentions}


def _doubts(rows: list[Row], place: Mapping[str, int]) -> list[Row]:
    """The least certain mentions, one from each document."""
    chosen: dict[str, Row] = {}
    for row in sorted(rows, key=lambda row: (row["confidence"], row["doc_id"], row["start"], row["text"])):
        chosen.setdefault(row["doc_id"], row)
    return [
        _quote(
            doc_id, snippet(row["text"], row["start"], row["end"]), [row["text"][row["start"] : row["end"]]]
        )
        | {"sense": place[row["sense_id"]], "confidence": round(row["confidence"], 2)}
        for doc_id, row in list(chosen.items())[:DOUBTS]
    ]


def _map(stored: MentionMap, places: list[int]) -> Row | None:
    if not stored:
        return None
    columns = stored | {"sense": np.array(places)[stored["sense"]]}
    return {name: each if isinstance(each, list) else each.tolist() for name, each in columns.items()}
