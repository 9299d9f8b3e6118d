"""Any corpus file as Arrow batches of records: this module tells the formats apart."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import BinaryIO

import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.reading import bioc, medline_xml
from wsd_core.reading.corpus_tables import corpus_columns, parquet_rows, table_documents
from wsd_core.reading.medline_text import read_medline_text
from wsd_core.reading.pubtator import read_pubtator
from wsd_core.reading.records import RECORDS, Record, document, in_batches
from wsd_core.reading.streams import (
    MAX_RECORD_BYTES,
    NOT_UTF8,
    TOO_LARGE,
    peek,
    plain_name,
    read_lines,
    unzipped,
    verify_checksum,
)
from wsd_core.reading.tables import HEADER_LINES, Columns, delimited_rows, find_header, is_json, json_rows
from wsd_core.reading.xml_chunks import root_name

__all__ = ["RECORDS", "read_records"]


def read_records(
    name: str, stream: BinaryIO, checksum: str | None = None, columns: Mapping[str, str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Every record of a corpus file, in order, as batches of `RECORDS`.

    `name` is the file's path or URI, `stream` its seekable raw bytes, and `checksum` the text of its `.md5`
    file. `columns` maps `id`, `text`, `title` and `year` to a table's own names. Revisions, deletions and
    repeated ids are passed on, not resolved. A file with no records gives one skipped record, so that it
    is counted. An InputError may come after some batches.
    """
    if checksum is not None:
        verify_checksum(name, stream, checksum)
    with unzipped(name, stream) as content:
        try:
            records = iter(_read(name, content, columns or {}))
            first = next(records, Record(name, None, 0, None, None, "empty file"))
            yield from in_batches(chain([first], records), RECORDS)
        except UnicodeDecodeError:  # an XML character reference to a surrogate
            raise InputError(f"{name}: {NOT_UTF8}") from None


def _read(name: str, stream: BinaryIO, chosen: Mapping[str, str]) -> Iterable[Record]:
    """Content decides where a format has a signature, since exports are saved under any name."""
    suffix = plain_name(name).suffix.lower()
    head = peek(stream).removeprefix(b"\xef\xbb\xbf").lstrip()
    columns, lines = corpus_columns(chosen, head), read_lines(name, stream)
    if suffix == ".parquet" or head.startswith(b"PAR1\x15"):
        return table_documents(parquet_rows(name, stream, columns))
    if suffix == ".xml" or head.startswith((b"<?xml", b"<!DOCTYPE", b"<PubmedArticleSet")):
        return _read_xml(name, stream, head)
    if suffix in (".jsonl", ".ndjson", ".json") or is_json(head):
        return table_documents(json_rows(name, lines, columns))
    if suffix == ".nbib" or head.startswith(b"PMID- "):
        return read_medline_text(name, lines)
    if suffix == ".pubtator" or re.match(rb"[^|\s]+\|t\|", head):
        return read_pubtator(name, lines)
    if suffix in (".csv", ".tsv", ".tab") or (suffix == ".txt" and _has_header(head, columns)):
        return table_documents(delimited_rows(name, lines, columns))
    if suffix == ".txt":
        return [_read_plain_text(name, lines)]
    raise InputError(
        f"{name}: unknown format; give .xml, .nbib, .pubtator, .jsonl, .csv, .tsv, .parquet or .txt"
    )


def _read_xml(name: str, stream: BinaryIO, head: bytes) -> Iterator[Record]:
    root = root_name(head)
    if root == medline_xml.ROOT:
        return medline_xml.read_medline_xml(name, stream)
    if root == bioc.ROOT:
        return bioc.read_bioc(name, stream)
    if b"\0" in head:
        raise InputError(f"{name}: {NOT_UTF8}")
    found = f"the root element is <{root}>" if root else "holds no XML element"
    raise InputError(f"{name}: {found}; expected <{medline_xml.ROOT}> (MEDLINE) or <{bioc.ROOT}> (BioC)")


def _has_header(head: bytes, columns: Columns) -> bool:
    """Spreadsheets save tab-separated tables as `.txt`."""
    lines = [line.decode(errors="replace") for line in head.splitlines()[:HEADER_LINES]]
    if not "".join(lines).strip():
        return False
    above, separator, cells = find_header(lines, columns)
    tabbed = above == 0 and separator == "\t" and len(cells) > 1
    return len(columns.locate(cells)) >= (1 if tabbed else 2)


def _read_plain_text(name: str, lines: Iterable[str]) -> Record:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > MAX_RECORD_BYTES:
            raise InputError(f"{name}: {TOO_LARGE}; a .txt file is one document")
    text = "".join(kept)
    if re.match(r"\s*1[.:] ", text) and re.search(r"\bPMID: \d+", text):
        raise InputError(
            f"{name}: PubMed's Abstract and Summary exports have no fields; save with Format: PubMed"
        )
    return document(plain_name(name).stem, None, 1, "", text)
