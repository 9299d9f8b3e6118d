"""A run's tagged mentions in the forms that other tools read."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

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
_ONE_FIELD = str.maketrans(dict.fromkeys("\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029", " ") | {"|": "¦"})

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
    long_form = pa.array(
        [forms[0] if forms else None for forms in senses["long_forms"].to_pylist()], "string"
    )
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


def _with_mentions(documents: pa.Table, mentions: Iterable[Row]) -> Iterator[tuple[Row, list[Row]]]:
    own = defaultdict(list)
    for mention in mentions:
        own[mention["doc"]].append(mention)
    return ((document, own[at]) for at, document in enumerate(_rows(documents)))


def _one_field(text: str) -> str:
    return text if text.isprintable() and "|" not in text else text.translate(_ONE_FIELD)


def _pubtator(documents: pa.Table, mentions: pa.Table) -> Iterator[bytes]:
    """The first line is the title. An annotation's type is its term, and its id the concept or the sense."""
    needed = mentions.select(["doc", "start", "end", "form", "term", "sense", "concept"])
    for document, own in _with_mentions(documents, _rows(needed)):
        doc_id, (title, _, abstract) = document["doc_id"], document["text"].partition("\n")
        if _one_field(doc_id) != doc_id:
            raise InputError(f"PubTator can't hold the id {doc_id!r}, with its bar, tab or line break")
        lines = [f"{doc_id}|t|{_one_field(title)}", f"{doc_id}|a|{_one_field(abstract)}"]
        for mention in own:
            names = map(
                _one_field, (mention["form"], mention["term"], mention["concept"] or mention["sense"])
            )
            lines.append("\t".join([doc_id, str(mention["start"]), str(mention["end"]), *names]))
        yield "\n".join([*lines, "", ""]).encode()


def _expanded(documents: pa.Table, mentions: pa.Table) -> Iterator[bytes]:
    """A corpus in JSON Lines. A short form stays where it is being defined: "heart rate (HR)"."""
    from wsd_core.definitions.mining import find_definitions  # The other forms need no Numba.

    found = find_definitions(documents["text"])
    defined = set(zip(found["doc"].to_pylist(), found["short_start"].to_pylist(), strict=True))
    rows = _rows(mentions.select(["doc", "start", "end", "form", "term", "long_form"]).drop_null())
    for document, own in _with_mentions(
        documents, (m for m in rows if (m["doc"], m["start"]) not in defined)
    ):
        text, pieces, done = document["text"], [], 0
        for mention in own:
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
