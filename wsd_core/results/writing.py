"""Write files that are whole or absent, and cells that a spreadsheet takes as text."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wsd_core.errors import InputError

BOM = "\ufeff".encode()  # Without it, Excel doesn't read a file as UTF-8.


@contextmanager
def new_file(path: Path | None, replace: bool = True) -> Iterator[BinaryIO]:
    """With no path, standard output."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: {'is a folder' if path.is_dir() else 'its folder does not exist'}")
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open("wb") as file:
            yield file
        return
    if path.exists() and not replace:
        raise InputError(f"{path}: exists, and may hold your own work; choose another --out or remove it")
    path = path.resolve()
    with TemporaryDirectory(prefix=".wsd-", dir=path.parent) as scratch:
        with (draft := Path(scratch, path.name)).open("wb") as file:
            yield file
        draft.replace(path)


def _as_text(column: pa.Array) -> pa.Array:
    """An apostrophe keeps a cell from being a formula. The readers of users' tables take it off again."""
    if not pa.types.is_string(column.type):
        return column
    risky = pc.is_in(pc.utf8_slice_codeunits(pc.utf8_ltrim_whitespace(column), 0, 1), pa.array(list("=+-@")))
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)


def write_csv(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    file.write(",".join(schema.names).encode() + b"\n")
    for batch in filter(len, (batch for table in tables for batch in table.to_batches())):
        # Given an empty batch and no header, Arrow writes out its unused buffer.
        columns = list(map(_as_text, batch.select(schema.names).cast(schema).columns))
        csv.write_csv(pa.table(columns, schema=schema), file, csv.WriteOptions(include_header=False))
