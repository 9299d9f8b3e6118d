"""A run's tagged mentions in the forms that other tools read."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.errors import InputError
from wsd_core.results.run import Run
from wsd_core.results.writing import write_csv

EXPORTED = pa.schema(
    {"term": pa.string(), "doc_id": pa.string(), "start": pa.int32(), "end": pa.int32(), "form": pa.string()}
    | {"sense_id": pa.string(), "sense": pa.string(), "confidence": pa.float64(), "source": pa.string()}
    | {"long_form": pa.string(), "concept": pa.string()}
)
CONFIDENT = 0.9  # to expand an abbreviation, unless the user says otherwise
ROWS_AT_A_TIME = 20_000  # as Python objects
# PubTator has no escapes: what ends a line or a field becomes one other character, so that offsets hold.
BREAKS = r"[\t-\r\x1c-\x1e\x85\x{2028}\x{2029}]"

Row = dict[str, Any]


def export(
    run: Run, form: str, file: BinaryIO, terms: Sequence[str] = (), min_confidence: float | None = None
) -> None:
    """Write the mentions of `terms` that have a sense. `form` is csv, jsonl, pubtator or expanded."""
    if min_confidence is None:
        min_confidence = CONFIDENT if form == "expanded" else 0
    wanted = pc.field("term").isin(pa.array(run.find_terms(terms), pa.string()))
    where = wanted & pc.field("sense_id").is_valid() & confident(min_confidence)
    if form in ("csv", "jsonl"):
        tables = (_described(run, mentions).select(EXPORTED.names) for mentions in run.mentions(where))
        if form == "csv":
            write_csv(file, EXPORTED, tables)
        else:
            file.writelines(_json_line(row) for table in tables for row in _rows(table))
        return
    write = {"pubtator": _pubtator, "expanded": _expanded}[form]
    for documents, mentions in run.tagged_documents(where, untagged=True):
        file.writelines(write(documents, _described(run, mentions)))


def confident(at_least: float) -> pc.Expression:
    """Compared in single precision, as it is stored: there, 0.9 is a little less than 0.9."""
    return pc.field("confidence") >= pa.scalar(at_least, pa.float32())


def _described(run: Run, mentions: pa.Table) -> pa.Table:
    """With each sense's commonest long form and its concept, and the confidence to four places."""
    senses = run.senses
    own = pc.index_in(mentions["sense_id"], senses["sense_id"])
    first = pc.binary_join(pc.list_slice(senses["long_forms"], 0, 1), "")
    long_form = pc.if_else(pc.equal(first, ""), None, first)
    added = {
        "confidence": pa.array(mentions["confidence"].to_numpy().astype(float).round(4)),
        "long_form": long_form.take(own),
        "concept": senses["concept"].take(own),
    }
    return pa.table({name: mentions[name] for name in mentions.column_names} | added)


def _rows(table: pa.Table) -> Iterator[Row]:
    return (row for batch in table.to_batches(ROWS_AT_A_TIME) for row in batch.to_pylist())


def _json_line(row: Row) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"


def _one_field(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring(pc.replace_substring_regex(texts, BREAKS, " "), "|", "¦")


def _pubtator(documents: pa.Table, mentions: pa.Table) -> Iterator[bytes]:
    """The first line is the title. An annotation's type is its term, and its id the concept or the sense."""
    ids, join = documents["doc_id"], pc.binary_join_element_wise
    for doc_id in ids.filter(pc.not_equal(ids, _one_field(ids)))[:1].to_pylist():
        raise InputError(f"PubTator can't hold the id {doc_id!r}, with its bar, tab or line break")
    sense = pc.coalesce(mentions["concept"].cast("string"), mentions["sense"])
    span = [mentions[name].cast("string") for name in ("doc_id", "start", "end")]
    notes = join(join(*span, *map(_one_field, (mentions["form"], mentions["term"], sense)), "\t"), "", "\n")
    firsts = np.searchsorted(mentions["doc"].to_numpy(), np.arange(len(ids) + 1)).astype(np.int32)
    notes = pc.binary_join(pa.ListArray.from_arrays(firsts, notes.combine_chunks()), "")
    # The added line break gives every text two parts. It comes off again as the abstract's last character.
    parts = pc.split_pattern(join(documents["text"], "", "\n"), "\n", max_splits=1)
    title, rest = (_one_field(pc.list_element(parts, at)) for at in (0, 1))
    lines = (
        join(ids, title, "|t|"),
        join(ids, pc.binary_slice(rest.cast("binary"), 0, -1).cast("string"), "|a|"),
    )
    yield from join(*lines, notes, "", "\n").cast("binary").to_pylist()


def _to_expand(documents: pa.Table, mentions: pa.Table) -> Iterator[Row]:
    """The mentions that have a long form, but not a short form that is being defined: "heart rate (HR)"."""
    from wsd_core.definitions.linking import nearest_definitions  # Tables of mentions need no Numba.
    from wsd_core.definitions.mining import find_definitions

    mentions = mentions.select(["doc", "start", "end", "form", "term", "source", "long_form"]).drop_null()
    found = find_definitions(documents["text"])
    doc, start = mentions["doc"].to_numpy(), mentions["start"].to_numpy()
    nearest = nearest_definitions(found, doc, start, mentions["form"].combine_chunks())
    own = found.select(["short_start", "long_form"]).take(pa.array(nearest, mask=nearest < 0))
    for mention, definition in zip(_rows(mentions), _rows(own), strict=True):
        # A sense may hold long forms that aren't the same words, and then the authors' own is the safe one.
        written = definition["long_form"] if mention["source"] == "definition" else None
        if written and long_form_key(written) != long_form_key(mention["long_form"]):
            mention["long_form"] = written
        if mention["start"] != definition["short_start"]:
            yield mention


def _expanded(documents: pa.Table, mentions: pa.Table) -> Iterator[bytes]:
    """A corpus in JSON Lines."""
    own = defaultdict(list)
    for mention in _to_expand(documents, mentions):
        own[mention["doc"]].append(mention)
    for doc, document in enumerate(_rows(documents)):
        text, pieces, done = document["text"], [], 0
        for mention in own[doc]:
            if mention["start"] >= done:  # Spans that the user gave may overlap.
                pieces += [text[done : mention["start"]], _written_out(mention)]
                done = mention["end"]
        yield _json_line(
            {"id": document["doc_id"], "text": "".join(pieces) + text[done:], "year": document["year"]}
        )


def _written_out(mention: Row) -> str:
    """A plural short form gets a plural long form, by the regular rules."""
    long_form = mention["long_form"]
    if mention["form"] != mention["term"] + "s" or long_form.endswith("s"):
        return long_form
    if long_form.endswith("y") and long_form[-2:-1] not in "aeiou":
        return long_form[:-1] + "ies"
    return long_form + ("es" if long_form.endswith(("x", "sh")) else "s")
