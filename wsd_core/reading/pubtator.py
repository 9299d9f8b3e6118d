"""PubTator: `id|t|title` and `id|a|abstract`, then annotation lines, which are not read."""

import re
from collections.abc import Iterable, Iterator

from wsd_core.errors import InputError
from wsd_core.reading.records import Record, document


def read_pubtator(name: str, lines: Iterable[str]) -> Iterator[Record]:
    """Nothing is trimmed, so that the annotations' offsets hold in the document's text."""
    doc_id, first, parts = "", 0, dict[str, str]()
    for number, line in enumerate(lines, 1):
        passage = re.match(r"\ufeff?([^|\t]+)\|([ta])\|(.*)", line)
        if passage and passage[2] == "t":
            if parts:
                yield _document(doc_id, first, parts)
            doc_id, first, parts = passage[1].strip(), number, {"t": passage[3]}
        elif passage and passage[1].strip() == doc_id and "a" not in parts:
            parts["a"] = passage[3]
        elif passage:
            raise InputError(f"{name}, line {number}: an abstract that doesn't follow its own title line")
        elif line.strip() and not line.startswith(f"{doc_id}\t"):
            raise InputError(f"{name}, line {number}: not a title, abstract or annotation of this document")
    if parts:
        yield _document(doc_id, first, parts)


def _document(doc_id: str, line: int, parts: dict[str, str]) -> Record:
    title, abstract = parts["t"], parts.get("a", "")
    # Offsets count the separator even after an empty title.
    return document(doc_id, None, line, "", f"{title}\n{abstract}" if abstract else title)
