"""Senseval lexical-sample files: instances, each with a context, a head word and perhaps an answer.

The published files are often not well-formed XML (no root, `<@>`, a bare `&`), so patterns read them.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wsd_core.errors import InputError
from wsd_core.reading.streams import opened, peek, read_lines

UNASSIGNABLE = "U"


class Instance(NamedTuple):
    term: str  # the lexelt's item, such as "line-n"
    text: str
    start: int
    end: int
    sense: str  # the first answer, or "" if there is none


def is_senseval(path: Path) -> bool:
    with opened(path) as stream:
        head = peek(stream).removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.startswith(b"<") and b"<lexelt" in head


def _values(attribute: str, markup: str) -> list[str]:
    found = re.findall(rf"""\b{attribute}\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)')""", markup)
    return [html.unescape(double or single).strip() for double, single in found]


def _plain(markup: str) -> str:
    return re.sub(r"\s+", " ", html.unescape(re.sub(r"</?[A-Za-z@&][^<>]*>", " ", markup)))


def _instance(term: str, markup: str, place: str) -> Instance:
    answers, _, context = markup.partition("<context>")
    context, closed, _ = context.partition("</context>")
    if not closed:
        raise InputError(f"{place}: has no whole <context>")
    parts = re.split(r"</?head\b[^<>]*>", context, maxsplit=2)
    if len(parts) < 3 or not (head := _plain(parts[1]).strip()):
        raise InputError(f"{place}: has no <head> word in its context")
    before, after = _plain(parts[0]).lstrip(), _plain(parts[2]).rstrip()
    sense = next((sense for sense in _values("senseid", answers) if sense != UNASSIGNABLE), "")
    return Instance(term, before + head + after, len(before), len(before) + len(head), sense)


def read_senseval(path: Path) -> Iterator[Instance]:
    with opened(path) as stream:
        content = "".join(read_lines(str(path), stream))
    for lexelt in re.split(r"<lexelt\b", content)[1:]:
        if not (term := "".join(_values("item", lexelt.partition(">")[0]))):
            raise InputError(f"{path}: a <lexelt> has no item")
        for number, markup in enumerate(re.split(r"<instance\b", lexelt)[1:], 1):
            yield _instance(term, markup, f"{path}, instance {number} of {term!r}")
