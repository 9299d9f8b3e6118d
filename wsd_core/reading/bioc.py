"""BioC XML: each document's passages, laid at their offsets. Annotations are not read."""

from collections.abc import Iterator
from typing import BinaryIO

from pugixml import pugi

from wsd_core.errors import InputError
from wsd_core.reading.records import Record, document
from wsd_core.reading.xml_chunks import read_trees, select, string

ROOT = "collection"
MAX_GAP = 1000  # offsets further apart than this belong to a text that the file doesn't hold


def read_bioc(name: str, stream: BinaryIO) -> Iterator[Record]:
    trees = read_trees(name, stream, ROOT, ["document"])
    for position, element in enumerate((found for tree in trees for found in select(tree, "/*/document")), 1):
        if not (doc_id := string(element, "id").strip()):
            raise InputError(f"{name}, document {position}: no <id>")
        year = string(element, "(. | passage)/infon[@key = 'year']")
        yield document(doc_id, None, position, "", _text(element), year)


def _text(element: pugi.XMLNode) -> str:
    """Padded so that the file's offsets hold, unless they are missing or would run two words together."""
    pieces: list[str] = []
    length = 0
    for separator, offset, text in _parts(element):
        gap = int(offset) - length if offset.isdecimal() and len(offset) < 10 else -1
        joined = gap == 0 and pieces and not (pieces[-1][-1].isspace() or text[0].isspace())
        if joined or not 0 <= gap <= MAX_GAP:
            gap = 1 if pieces else 0
        pieces.append(separator[:gap].ljust(gap) + text)
        length += len(pieces[-1])
    return "".join(pieces)


def _parts(element: pugi.XMLNode) -> Iterator[tuple[str, str, str]]:
    """The separator, offset and text of each passage, or of each sentence where a passage is split up."""
    for passage in select(element, "passage"):
        parts = [passage] if string(passage, "text") else select(passage, "sentence[text != '']")
        for index, part in enumerate(parts):
            yield " " if index else "\n", string(part, "offset").strip(), string(part, "text")
