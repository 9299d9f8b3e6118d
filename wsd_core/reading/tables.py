"""Users' tables, as programs write them and as spreadsheets save them: JSON Lines, CSV and TSV."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from wsd_core.errors import InputError
from wsd_core.reading.streams import MAX_RECORD_BYTES, is_unicode, opened, peek, read_lines

HEADER_LINES = 30  # how far down the header may stand, below titles and notes
SEPARATORS = "\t,;|"


@dataclass(frozen=True)
class Columns:
    """The fields to read, each with the column names that may hold it, best first."""

    names: Mapping[str, Sequence[str]]
    required: Sequence[str]
    sparse: Sequence[str] = ()  # required of the file, though a line of JSON may leave the key out
    advice: str = ""  # added to the message about a missing column

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """Each field's place in the header, whatever the letter case, spaces and underscores."""
        keys = [_key(cell) for cell in header]
        places = {
            field: [keys.index(key) for key in map(_key, names) if key in keys]
            for field, names in self.names.items()
        }
        return {field: found[0] for field, found in places.items() if found}

    def require(self, name: str, header: Sequence[str]) -> dict[str, int]:
        """As `locate`, for a header that must have each required column, and none that is read twice."""
        places = self.locate(header)
        for field in self.required:
            if field not in places:
                wanted = " or ".join(map(repr, self.names[field][:2]))
                found = _shorten(", ".join(header), 160)
                raise InputError(f"{name}: no column {wanted} among {found}{self.advice}")
        for place in places.values():
            if sum(_key(cell) == _key(header[place]) for cell in header) > 1:
                raise InputError(f"{name}: two columns are called {header[place]!r}; remove or rename one")
        return places


@dataclass(slots=True)
class Row:
    """One row's values by field, and where it stands, for messages."""

    name: str
    line: int
    values: dict[str, Any]
    unit: str = "line"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {self.line}: {cause}")

    def text(self, field: str) -> str:
        """The value as it stands, and "" when there is none."""
        value = self.values.get(field)
        if isinstance(value, str):
            if not is_unicode(value):
                raise self.error(f"{field} holds a lone surrogate, which is not Unicode text")
            return value
        if value is None or value != value:  # pandas writes NaN for a missing value
            return ""
        if isinstance(value, bool | list | dict | bytes):
            raise self.error(f"{field} must be text or a number, not {_shorten(value)}")
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    def word(self, field: str) -> str:
        """The value without the spaces around it, or the apostrophe that keeps it from being a formula."""
        value = self.text(field).strip()
        return value[1:] if value.startswith(("'=", "'+", "'-", "'@")) else value

    def filled(self, field: str) -> str:
        if value := self.word(field):
            return value
        raise self.error(f"no {field}")

    def integer(self, field: str) -> int:
        value = self.filled(field)
        # `12.0` is how a float column is written; `1.000` could be one or a thousand.
        if found := re.fullmatch(r"([+-]?\d{1,9})(?:[.,]00?)?", value):
            return int(found[1])
        raise self.error(f"{field} is {_shorten(value)}; write a whole number of at most nine plain digits")


def read_table(path: Path, columns: Columns) -> Iterator[Row]:
    """The rows of a local file of JSON Lines, CSV or TSV."""
    with opened(path) as stream:
        yield from read_rows(str(path), stream, columns)


def read_rows(name: str, stream: BinaryIO, columns: Columns) -> Iterator[Row]:
    read = json_rows if is_json(peek(stream)) else delimited_rows
    return read(name, read_lines(name, stream), columns)


def is_json(head: bytes) -> bool:
    return bool(re.match(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*["}]', head))


def json_rows(name: str, lines: Iterable[str], columns: Columns) -> Iterator[Row]:
    keys: list[str] = []
    places: dict[str, int] = {}
    seen: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        row = Row(name, number, {})
        entry = _json_object(row, line)
        if list(entry) != keys:
            keys = list(entry)
            places = columns.locate(keys)
            seen.update({_key(key): key for key in keys})
            if set(columns.required) - {*places, *columns.sparse}:
                columns.require(f"{name}, line {number}", keys)
        row.values = {field: entry[keys[place]] for field, place in places.items()}
        yield row
    if seen:
        columns.require(name, list(seen.values()))


def _json_object(row: Row, line: str) -> dict[str, Any]:
    try:
        entry = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deeply nested")
        raise row.error(f"malformed JSON ({cause}); each line must hold one whole object") from None
    if not isinstance(entry, dict):
        raise row.error("not a JSON object; each line must hold one whole object")
    return entry


def delimited_rows(name: str, lines: Iterator[str], columns: Columns) -> Iterator[Row]:
    head = list(islice(lines, HEADER_LINES))
    if not "".join(head).strip():
        return
    above, separator, header = find_header(head, columns)
    places = columns.require(name, header)
    width = max(place for place, cell in enumerate(header) if cell.strip()) + 1
    # Spaces after separators are layout only where the header has them too; elsewhere offsets count them.
    spaced = f"{separator} " in head[above]
    for number, cells in split_rows(name, chain(head[above + 1 :], lines), separator, above + 2, spaced):
        row = Row(name, number, {field: cells[at] if at < len(cells) else "" for field, at in places.items()})
        if "".join(cells[width:]).strip():
            raise row.error(f"more cells than the header's {width}; quote any cell that holds {separator!r}")
        if cells != header:  # files that were joined end to end repeat it
            yield row


def find_header(head: Sequence[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The index, separator and cells of the first line with the required columns, or else of the nearest."""
    candidates = [
        (index, separator, next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)))
        for index, line in enumerate(head)
        for separator in SEPARATORS
        if line.strip()
    ]

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int, int, bool]:
        index, separator, cells = candidate
        places = columns.locate(cells)
        return (
            sum(field in places for field in columns.required),
            len(places),
            -index,
            len(cells),
            separator == ",",
        )

    return max(candidates, key=merit)


def split_rows(
    name: str, lines: Iterator[str], separator: str, number: int, spaced: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row that isn't empty, with the number of its first line."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    for line in lines:
        reader = csv.reader(chain([line], lines), delimiter=separator, skipinitialspace=spaced, strict=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            if separator != "\t" or reader.line_num > 1:
                raise InputError(f"{name}, line {number}: a quoted cell is malformed ({error})") from None
            cells = line.rstrip("\n").split("\t")  # scripts write TSV with quotation marks as plain text
        if "".join(cells).strip():
            yield number, cells
        number += reader.line_num


def _key(column: str) -> str:
    return re.sub(r"[\s_\ufeff-]+", "", column).casefold()


def _shorten(value: object, width: int = 40) -> str:
    shown = repr(value)
    return shown if len(shown) <= width else shown[:width] + "..."
