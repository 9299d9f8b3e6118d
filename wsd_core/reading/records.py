"""The one record type that every corpus format gives."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

RECORDS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("version", pa.int32()),  # null in a user's own corpus, whose ids can't be revised
        ("position", pa.int64()),  # order in the file: the line number, or in XML and Parquet a count from 1
        ("text", pa.string()),  # null when the record gives no document
        ("year", pa.int32()),
        ("skipped", pa.string()),  # why there is no text
    ]
)
BATCH_ROWS = 4096
BATCH_CHARACTERS = 16 << 20


class Record(NamedTuple):
    doc_id: str
    version: int | None
    position: int
    text: str | None
    year: int | None
    skipped: str | None


def document(
    doc_id: str, version: int | None, position: int, title: str, body: str, date: str = ""
) -> Record:
    """The title goes before the body with one newline. The year is the date's first four-digit number."""
    text = f"{title}\n{body}" if title and body else title or body
    found = re.search(r"(?<!\d)([12]\d{3})(?:\d{4})?(?!\d)", date)
    year = int(found[1]) if found else None
    if not text or text.isspace():
        return Record(doc_id, version, position, None, year, "no text")
    return Record(doc_id, version, position, text, year, None)


def citation(pmid: str, version: int, position: int, title: str, abstract: str, date: str) -> Record:
    """A MEDLINE record, in which a placeholder may stand for the title."""
    if len(title) < 20 and title.strip("[].").lower() == "not available":
        title = ""
    return document(pmid, version, position, title, abstract, date)


def in_batches(rows: Iterable[tuple[Any, ...]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Batches that are bounded both in rows and, where there is a `text` column, in characters."""
    text = schema.get_field_index("text")
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row[text] or "") if text >= 0 else 0
        if len(batch) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield pa.record_batch(list(zip(*batch, strict=True)), schema=schema)
            batch, characters = [], 0
    if batch:
        yield pa.record_batch(list(zip(*batch, strict=True)), schema=schema)
