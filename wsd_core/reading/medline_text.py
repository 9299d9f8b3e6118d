"""PubMed's own export (`.nbib`, or the same as `.txt`): tagged fields that wrap onto indented lines."""

import re
from collections.abc import Iterable, Iterator

from wsd_core.errors import InputError
from wsd_core.reading.records import Record, citation
from wsd_core.reading.streams import MAX_RECORD_BYTES, TOO_LARGE

_Fields = dict[str, list[list[str]]]  # each tag's values, each value's lines


def read_medline_text(name: str, lines: Iterable[str]) -> Iterator[Record]:
    for number, fields in _tagged_records(name, lines):
        if not (pmid := _first(fields, "PMID")).isdecimal() or len(fields.get("TI", [])) > 1:
            raise InputError(f"{name}, line {number}: this record or the next doesn't start with a PMID")
        title = _first(fields, "TI") or _first(fields, "BTI")
        abstract = " ".join(_values(fields, "AB")) or _english_other_abstract(fields)
        yield citation(pmid, 1, number, title, abstract, _first(fields, "DP"))


def _tagged_records(name: str, lines: Iterable[str]) -> Iterator[tuple[int, _Fields]]:
    fields: _Fields = {}
    value: list[str] = []
    first = size = 0
    tagged = re.compile(r"\ufeff?(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?:\s|$)")
    for number, line in enumerate(lines, 1):
        if tag := tagged.match(line):
            if tag[1] == "PMID":
                if fields:
                    yield first, fields
                fields, first, size = {}, number, 0
            value = [line[tag.end() :]]
            fields.setdefault(tag[1], []).append(value)
        elif line[0].isspace():
            value.append(line)
        else:
            raise InputError(f"{name}, line {number}: neither a MEDLINE field nor its indented continuation")
        if (size := size + len(line)) > MAX_RECORD_BYTES:
            raise InputError(f"{name}, line {first}: {TOO_LARGE}")
    if fields:
        yield first, fields


def _values(fields: _Fields, tag: str) -> list[str]:
    return [" ".join(filter(None, map(str.strip, lines))) for lines in fields.get(tag, [])]


def _first(fields: _Fields, tag: str) -> str:
    return next(iter(_values(fields, tag)), "")


def _english_other_abstract(fields: _Fields) -> str:
    abstracts = _values(fields, "OAB")
    languages = _values(fields, "OABL") or ["eng"] * len(abstracts)
    return next((text for text, language in zip(abstracts, languages, strict=False) if language == "eng"), "")
