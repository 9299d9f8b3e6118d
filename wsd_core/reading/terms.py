"""The terms file: one term a line, or a table with the column `term`."""

import re
from collections.abc import Iterator
from pathlib import Path

from wsd_core.errors import InputError
from wsd_core.reading.names import tidy
from wsd_core.reading.streams import opened, peek, plain_name, read_lines
from wsd_core.reading.tables import (
    HEADER_LINES,
    Columns,
    Row,
    delimited_rows,
    find_header,
    is_json,
    json_rows,
    split_rows,
)
from wsd_core.text.terms import Term

_COLUMNS = Columns(
    {"term": ("term", "terms"), "aliases": ("aliases", "alias"), "case": ("case",), "senses": ("senses",)},
    required=["term"],
)
_CASES = {
    **dict.fromkeys(["yes", "y", "true", "1", "sensitive", "exact"], True),
    **dict.fromkeys(["no", "n", "false", "0", "insensitive", "ignore", "any"], False),
    **dict.fromkeys(["", "auto"], None),
}


def read_terms(path: Path) -> list[Term]:
    """The file's terms in order, each once."""
    terms: dict[str, Term] = {}
    first_lines: dict[str, int] = {}
    for row in _rows(path):
        term = Term(tidy(row.filled("term")), _aliases(row), _case(row), _senses(row))
        first = first_lines.setdefault(term.name, row.line)
        if term.name not in terms or terms[term.name] == Term(term.name):
            terms[term.name] = term
        elif term not in (terms[term.name], Term(term.name)):
            raise row.error(f"{term.name!r} is also on line {first}, with other settings")
    if not terms:
        raise InputError(f"{path}: holds no terms")
    return list(terms.values())


def _rows(path: Path) -> Iterator[Row]:
    name = str(path)
    with opened(path) as stream:
        json = is_json(peek(stream))
        lines = list(read_lines(name, stream))
    separator = {".csv": ",", ".tsv": "\t"}.get(plain_name(name).suffix.lower())
    if json:
        return json_rows(name, lines, _COLUMNS)
    if "".join(lines[:HEADER_LINES]).strip():
        header = find_header(lines[:HEADER_LINES], _COLUMNS)[2]
        # In a plain list, a line that says "term" is a term.
        if "term" in _COLUMNS.locate(header) and (separator or len(header) > 1):
            return delimited_rows(name, iter(lines), _COLUMNS)
    return _listed(name, lines, separator or "\t")


def _listed(name: str, lines: list[str], separator: str) -> Iterator[Row]:
    uncommented = ["" if line.startswith("# ") else line for line in lines]
    rows = list(split_rows(name, iter(uncommented), separator, 1, spaced=True))
    for number, cells in rows:
        term, *others = [cell.strip() for cell in cells if cell.strip()]
        row = Row(name, number, {"term": term})
        # A semicolon in brackets is part of a name, as in t(9;22).
        if others or re.search(r"\t|;(?![^()]{0,20}\))", term) or (len(rows) == 1 and ", " in term):
            raise row.error("several cells on a line; list one term a line, or add a header with 'term'")
        yield row


def _aliases(row: Row) -> tuple[str, ...]:
    if isinstance(listed := row.values.get("aliases"), list):
        row.values["aliases"] = "|".join(map(str, listed))
    # A comma between digits is part of a name, as in 1,25-dihydroxyvitamin D.
    aliases = re.split(r"[|;\n]|(?<!\d),|,(?!\d)", row.word("aliases"))
    return tuple(dict.fromkeys(filter(None, map(tidy, aliases))))


def _case(row: Row) -> bool | None:
    if isinstance(given := row.values.get("case"), bool):
        return given
    if (word := row.word("case").lower()) not in _CASES:
        raise row.error(f"case is {word[:40]!r}; write yes to match by case, no for any case, or nothing")
    return _CASES[word]


def _senses(row: Row) -> int | None:
    if row.word("senses").lower() in ("", "auto"):
        return None
    if (senses := row.integer("senses")) < 1:
        raise row.error(f"senses is {senses}; it must be at least 1")
    return senses
