"""A large XML file as a series of small trees of whole records.

pugixml is several times faster than a streaming parser, but takes only whole documents. So the file is
cut after a record's end tag, and each piece is wrapped in the root element. pugixml never reads a DTD.
It is lenient about entities, encodings and text outside the root, so those are checked here.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cache
from typing import BinaryIO

import pyarrow as pa
from pugixml import pugi

from wsd_core.errors import InputError
from wsd_core.reading.streams import MAX_RECORD_BYTES, NOT_UTF8, TOO_LARGE

MAX_DEPTH = 100
MAX_TAGS = 2_000_000  # bounds a tree's memory, which is per node and not per byte
CHUNK_BYTES = 1 << 17  # small enough that a chunk and its tree stay in the processor's cache

# Text that is only whitespace must be kept: it is the space in `<i>a</i> <i>b</i>`.
_OPTIONS = pugi.PARSE_DEFAULT | pugi.PARSE_WS_PCDATA | pugi.PARSE_FRAGMENT
_LITERAL = rb"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<\?.*?(?:\?>|\Z)"
_UNKNOWN_ENTITY = (
    rb"&(?!(?:amp|lt|gt|quot|apos|#0*[1-9]\d{0,6}|#x0*[1-9a-fA-F][0-9a-fA-F]{0,5});)#?\w{0,30};?"
)


@cache
def xpath(expression: str) -> pugi.XPathQuery:
    return pugi.XPathQuery(expression)


def select(node: pugi.XMLNode, expression: str) -> list[pugi.XMLNode]:
    """The nodes that an XPath finds. Indexing avoids the slow C++ exception that ends an iteration."""
    found = xpath(expression).evaluate_node_set(node)
    return [found[index].node() for index in range(len(found))]


def string(node: pugi.XMLNode, expression: str = ".") -> str:
    """All the text under the first node that an XPath finds, in order."""
    return xpath(expression).evaluate_string(node)


def root_name(head: bytes) -> str:
    found = re.search(rb"<([A-Za-z_][\w:.-]*)", re.sub(_LITERAL, b"", head))
    return found[1].decode() if found else ""


def read_trees(name: str, stream: BinaryIO, root: str, records: Sequence[str]) -> Iterator[pugi.XMLDocument]:
    """Trees whose roots' children are, together, those of the file's. Each is valid until the next."""
    opening, closing = f"<{root}>".encode(), f"</{root}>".encode()
    end_tags = [f"</{record}>".encode() for record in records]
    tree = pugi.XMLDocument()
    pending, offset, fault = b"", 0, ""
    # Reading as much again as is pending keeps the work linear when a record spans many chunks.
    while block := stream.read(max(CHUNK_BYTES, min(len(pending), MAX_RECORD_BYTES - len(pending)))):
        pending += block
        if cut := _after_last(pending, end_tags):
            # A fault may only mean that the end tag was inside a comment, so it waits for more input.
            fault = _parse(name, tree, pending[:cut] + closing, offset)
            if not fault:
                _check_tree(name, tree, root)
                yield tree
                pending, offset = opening + pending[cut:], offset + cut - len(opening)
        if len(pending) > MAX_RECORD_BYTES:
            raise InputError(f"{name}: {fault or TOO_LARGE}")
    if fault := _parse(name, tree, pending, offset):
        raise InputError(f"{name}: {fault if closing in pending else 'the XML is truncated'}")
    _check_tree(name, tree, root)
    yield tree


def _after_last(data: bytes, end_tags: Sequence[bytes]) -> int:
    for tag in end_tags:
        if (start := data.rfind(tag)) >= 0:
            return start + len(tag)
    return 0


def _parse(name: str, tree: pugi.XMLDocument, chunk: bytes, offset: int) -> str:
    """Load the chunk into the tree, or say why it isn't well formed."""
    if len(chunk) > MAX_TAGS and chunk.count(b"<") > MAX_TAGS:
        return f"a record has more than the limit of {MAX_TAGS:,} tags"
    result = tree.load_buffer(chunk, len(chunk), _OPTIONS, pugi.ENCODING_UTF8)
    if not result:
        return f"malformed XML near byte {offset + result.offset:,} ({result.description().lower()})"
    _check_bytes(name, chunk)
    return ""


def _check_bytes(name: str, chunk: bytes) -> None:
    ends = pa.py_buffer(array("i", [0, len(chunk)]))
    try:  # several times faster than decoding
        pa.StringArray.from_buffers(1, ends, pa.py_buffer(chunk)).validate(full=True)
    except pa.ArrowInvalid:
        raise InputError(f"{name}: {NOT_UTF8}") from None
    if b"\0" in chunk:
        raise InputError(f"{name}: malformed XML (a zero byte)")
    if _unknown_entity(chunk) and (entity := _unknown_entity(re.sub(_LITERAL, b"", chunk))):
        raise InputError(f"{name}: {entity!r} is not one of XML's own entities, and no others are read")


def _unknown_entity(chunk: bytes) -> str:
    match, place = re.compile(_UNKNOWN_ENTITY).match, -1
    while (place := chunk.find(b"&", place + 1)) >= 0:  # far faster than letting the pattern search
        if found := match(chunk, place):
            return found[0].decode()
    return ""


def _check_tree(name: str, tree: pugi.XMLDocument, root: str) -> None:
    if xpath("/*" * (MAX_DEPTH + 1)).evaluate_boolean(tree):
        raise InputError(f"{name}: the XML is nested deeper than the limit of {MAX_DEPTH} elements")
    if xpath(f"/*[name() != '{root}'] or /text()[normalize-space()]").evaluate_boolean(tree):
        raise InputError(f"{name}: malformed XML (content outside <{root}>)")
