"""All that the report says about a term, as plain JSON values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.models.model import MentionMap, Model
from wsd_core.naming import EXAMPLE_REACH
from wsd_core.report.files import Entry

LONGEST_AXIS = 120  # years; over a longer span, those with no mentions are left out
MAX_SENSES, MAX_LONG_FORMS = 8, 6
TERMS_AT_A_TIME = 500

Row = dict[str, Any]


def term_entries(senses: pa.Table, by_year: pa.Table, models: Mapping[str, Model]) -> Iterator[Entry]:
    """One for each term of the senses table, commonest first. `by_year` has sense_id, year and mentions."""
    totals = senses.group_by("term").aggregate([("mentions", "sum")])
    terms = totals.sort_by([("mentions_sum", "descending"), ("term", "ascending")])["term"].combine_chunks()
    for first in range(0, len(terms), TERMS_AT_A_TIME):
        some = terms[first : first + TERMS_AT_A_TIME]
        table = senses.filter(pc.field("term").isin(some)).sort_by([("mentions", "descending")])
        counts = _grouped(by_year.filter(pc.field("sense_id").isin(table["sense_id"])), "sense_id")
        own = _grouped(table, "term")
        for term in some.to_pylist():
            rows = [sense | {"by_year": counts[sense["sense_id"]]} for sense in own[term]]
            yield _entry(models[term], _folded(rows, models[term]))


def _grouped(table: pa.Table, column: str) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in table.to_pylist():
        rows[row.pop(column)].append(row)
    return rows


def _folded(senses: list[Row], model: Model) -> list[Row]:
    """A common abbreviation has hundreds of senses known only from their definitions: the rare become one."""
    kept = {sense.sense_id for sense in model.senses} | {sense["sense_id"] for sense in senses[:MAX_SENSES]}
    if len(rare := [sense for sense in senses if sense["sense_id"] not in kept]) < 2:
        return senses
    totals = {name: sum(sense[name] for sense in rare) for name in ("mentions", "documents", "share")}
    other = rare[0] | totals | {"sense_id": None, "sense": f"{len(rare):,} rarer definitions"}
    other["long_forms"] = [sense["sense"] for sense in rare[:MAX_LONG_FORMS]]
    other["by_year"] = [row for sense in rare for row in sense["by_year"]]
    return [*(sense for sense in senses if sense["sense_id"] in kept), other]


def _entry(model: Model, senses: list[Row]) -> Entry:
    """Here a sense is known by its place in `senses`, not in the model."""
    ids = [sense["sense_id"] for sense in senses]
    places = [ids.index(sense.sense_id) for sense in model.senses]
    forms = [model.term, *(form for sense in senses for form in sense["forms"])]
    years = _years([sense.pop("by_year") for sense in senses])
    for sense in senses:
        sense["long_forms"] = _other_forms(sense["sense"], sense["long_forms"])
        sense["examples"] = [_quote(example, forms) for example in sense["examples"]]
    return {
        "term": model.term,
        "method": model.method,
        "notes": model.notes,
        "mentions": sum(sense["mentions"] for sense in senses),
        "accuracy": _accuracy(senses),
        "senses": senses,
        "years": years,
        "doubts": [_quote(doubt, forms) | {"sense": places[doubt["sense"]]} for doubt in model.doubts],
        "map": _map(model.map, places),
    }


def _other_forms(name: str, long_forms: list[str]) -> list[str]:
    """The commonest few, without mere respellings of each other or of the name."""
    spellings = {long_form_key(name): name}
    for form in long_forms[: 5 * MAX_LONG_FORMS]:
        spellings.setdefault(long_form_key(form), form)
    return list(spellings.values())[1 : MAX_LONG_FORMS + 1]


def _accuracy(senses: list[Row]) -> float | None:
    """The mean over mentions, if most of them are in senses that have an estimate."""
    known = [sense for sense in senses if sense["estimated_accuracy"] is not None]
    share = sum(sense["share"] for sense in known)
    return sum(s["share"] * s["estimated_accuracy"] for s in known) / share if share > 0.5 else None


def _quote(example: Row, forms: Sequence[str]) -> Row:
    """With `parts` in place of its snippet: the text before the mention, the mention, and the text after.

    The document may have square brackets of its own, so those round a known form are preferred.
    """
    marked, pairs = example["text"], re.finditer(r"\[([^][]*)\]", example["text"])
    best = min(pairs, key=lambda p: (p[1] not in forms, abs(p.start() - EXAMPLE_REACH)), default=None)
    parts = [marked[: best.start()], best[1], marked[best.end() :]] if best else [marked, "", ""]
    return {name: value for name, value in example.items() if name != "text"} | {"parts": parts}


def _years(counts: list[list[Row]]) -> Row | None:
    """The years, and for each sense its mentions in each of them."""
    mentions = [Counter[int]() for _ in counts]
    for own, rows in zip(mentions, counts, strict=True):
        for row in rows:
            own[row["year"]] += row["mentions"]
    if not (years := sorted({year for own in mentions for year in own})):
        return None
    if years[-1] - years[0] < LONGEST_AXIS:
        years = list(range(years[0], years[-1] + 1))
    return {"years": years, "mentions": [[own[year] for year in years] for own in mentions]}


def _map(stored: MentionMap, places: list[int]) -> Row | None:
    if not stored:
        return None
    columns = stored | {"sense": np.array(places)[stored["sense"]]}
    return {name: each if isinstance(each, list) else each.tolist() for name, each in columns.items()}
