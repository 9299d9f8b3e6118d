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
    """A newline goes before each passage and a space before each sentence, as far as offsets leave room."""
    pieces: list[str] = []
    length = 0
    for part in select(element, "passage[text != ''] | passage[not(text != '')]/sentence[text != '']"):
        offset, text = string(part, "offset").strip(), string(part, "text")
        gap = int(offset) - length if offset.isdecimal() and len(offset) < 10 else -1
        if not 0 <= gap <= MAX_GAP:
            gap = 1 if length else 0
        separator = " " if select(part, "preceding-sibling::sentence[1]") else "\n"
        if length and not gap and not pieces[-1][-1].isspace() and not text[0].isspace():
            gap = 1  # or two words would run together
        pieces.append(separator[:gap].ljust(gap) + text)
        length += len(pieces[-1])
    return "".join(pieces)
