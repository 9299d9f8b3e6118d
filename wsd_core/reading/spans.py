"""The mentions and labels files: spans of documents, without and with a sense."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.errors import InputError
from wsd_core.reading.names import tidy, usual_spellings
from wsd_core.reading.records import in_batches
from wsd_core.reading.tables import Columns, Row, read_table

MENTIONS = pa.schema(
    [
        ("term", pa.string()),
        ("doc_id", pa.string()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("row", pa.int64()),  # the line in the file, for messages
    ]
)
LABELS = MENTIONS.append(pa.field("sense", pa.string()))
_SPAN = {"term": ("term",), "doc_id": ("doc_id", "pmid", "id"), "start": ("start",), "end": ("end",)}


def read_mentions(path: Path) -> pa.Table:
    """The file's spans in order, each once, as `MENTIONS`."""
    rows = read_table(path, Columns(_SPAN, list(_SPAN)))
    mentions = _distinct(map(_span, rows), MENTIONS)
    if not len(mentions):
        raise InputError(f"{path}: holds no mentions")
    return mentions


def read_labels(path: Path) -> pa.Table:
    """The spans that have a sense, in order, each once, as `LABELS`."""
    rows = read_table(path, Columns({**_SPAN, "sense": ("sense",)}, [*_SPAN, "sense"], sparse=["sense"]))
    labelled = []
    row = None
    for row in rows:
        if sense := tidy(row.word("sense")):
            labelled.append((_span(row), sense))
    if row is None:
        raise InputError(f"{path}: holds no labels")
    usual = usual_spellings((span[0], sense) for span, sense in labelled)
    labels = _distinct(((*span, usual[span[0], sense]) for span, sense in labelled), LABELS)
    _refuse_conflicts(path, labels)
    return labels


def _span(row: Row) -> tuple[str, str, int, int, int]:
    term, doc_id = tidy(row.filled("term")), row.filled("doc_id")
    start, end = row.integer("start"), row.integer("end")
    if not 0 <= start < end:
        raise row.error(f"the span {start} to {end} is {'negative' if start < 0 else 'empty or reversed'}")
    return term, doc_id, start, end, row.line


def _distinct(rows: Iterable[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    table = pa.Table.from_batches(in_batches(rows, schema), schema)
    keys = [column for column in table.column_names if column != "row"]
    firsts = table.group_by(keys).aggregate([("row", "min")])["row_min"]
    return table.filter(pc.is_in(table["row"], firsts))


def _refuse_conflicts(path: Path, labels: pa.Table) -> None:
    spans = labels.group_by(list(_SPAN)).aggregate([("row", "min"), ("row", "max")])
    conflicts = spans.filter(pc.field("row_min") != pc.field("row_max")).sort_by("row_min")
    for conflict in conflicts[:1].to_pylist():
        rows = [conflict["row_min"], conflict["row_max"]]
        one, other = labels.filter(pc.field("row").isin(rows))["sense"].to_pylist()
        raise InputError(
            f"{path}, lines {rows[0]} and {rows[1]}: one mention of {conflict['term']!r} "
            f"is labelled both {one!r} and {other!r}"
        )
