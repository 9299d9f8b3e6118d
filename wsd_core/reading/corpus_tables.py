"""A user's own corpus as a table: JSON Lines, CSV, TSV or Parquet."""

from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from wsd_core.errors import InputError
from wsd_core.reading.records import Record, document
from wsd_core.reading.streams import MAX_RECORD_BYTES, NOT_UTF8, TOO_LARGE
from wsd_core.reading.tables import Columns, Row

_NAMES = {
    "id": ("id", "pmid", "doc_id", "pubmed_id"),
    "text": ("text", "abstract"),
    "title": ("title", "article_title"),
    "year": ("year", "publication_year"),
}


def corpus_columns(chosen: Mapping[str, str], head: bytes) -> Columns:
    """The usual column names, or the user's own, which must then be there."""
    if unknown := sorted(set(chosen) - set(_NAMES)):
        raise InputError(f"{unknown[0]!r} is not a column that can be named; use {', '.join(_NAMES)}")
    advice = "; rename the column, or name it in the settings"
    if b"Journal/Book" in head and b"NIHMS ID" in head:
        advice = "; PubMed's CSV export has no abstracts, so save the search with Format: PubMed instead"
    names = {field: (chosen[field],) if field in chosen else usual for field, usual in _NAMES.items()}
    return Columns(names, ["id", "text", *chosen], sparse=["text", "title", "year"], advice=advice)


def table_documents(rows: Iterable[Row]) -> Iterator[Record]:
    for row in rows:
        doc_id, title, text = row.filled("id"), row.text("title").strip(), row.text("text")
        if "text" not in row.values and "title" not in row.values:
            raise row.error("no text; rename its key to 'text', or name it in the settings")
        if len(title) + len(text) > MAX_RECORD_BYTES:
            raise row.error(TOO_LARGE)
        yield document(doc_id, None, row.line, title, text, row.text("year"))


def parquet_rows(name: str, stream: BinaryIO, columns: Columns) -> Iterator[Row]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        header = file.schema_arrow.names
        chosen = {field: header[place] for field, place in columns.require(name, header).items()}
        batches = file.iter_batches(1024, columns=sorted(set(chosen.values())), use_threads=False)
        for number, entry in enumerate((entry for batch in batches for entry in batch.to_pylist()), 1):
            yield Row(name, number, {field: entry[column] for field, column in chosen.items()}, "row")
    except UnicodeDecodeError:
        raise InputError(f"{name}: {NOT_UTF8}") from None
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name}: unreadable Parquet ({' '.join(str(error).split())})") from None
