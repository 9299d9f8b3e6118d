"""Read a run's tables a piece at a time, so that memory doesn't depend on the size of the corpus."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from wsd_core.errors import InputError
from wsd_core.results.names import find_term

if TYPE_CHECKING:
    from wsd_core.tagging import Tagger

BLOCK_ROWS = 250_000  # So many documents' ids and mentions, but not their text, are in memory together.
EVERYTHING = pc.scalar(True)

Piece = TypeVar("Piece")


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Links are followed once, so that a run which finishes meanwhile doesn't mix with this one.
        self._paths = {name: (folder / name).resolve() for name in ("documents", "mentions", "senses")}
        for name, path in self._paths.items():
            if not path.is_dir():
                raise InputError(f"{folder}: holds no {name}; give the --out folder of a finished `wsd run`")

    @cached_property
    def senses(self) -> pa.Table:
        return ds.dataset(self._paths["senses"]).to_table().drop_columns("examples")

    @cached_property
    def terms(self) -> list[str]:
        return self.senses["term"].unique().to_pylist()

    @cached_property
    def tagger(self) -> "Tagger":
        """The output of `wsd tag` has no models, but its record says where they were."""
        from wsd_core.tagging import Tagger  # Numba and SciPy take a second to import.

        record = self.folder / "run.json"
        earlier = json.loads(record.read_bytes()).get("model") if record.exists() else None
        return Tagger.load(self.folder if (self.folder / "models").exists() else earlier or self.folder)

    def find_terms(self, typed: Iterable[str]) -> list[str]:
        """The terms that a user has named; all of them, if none is."""
        return list(dict.fromkeys(find_term(self.folder, name, self.terms) for name in typed)) or self.terms

    def _row_groups(self, table: str, where: pc.Expression = EVERYTHING) -> Iterator[ds.Fragment]:
        """Those whose statistics allow a row that is wanted."""
        for part in ds.dataset(self._paths[table]).get_fragments():
            yield from part.split_by_row_group(where)

    def mentions(self, where: pc.Expression = EVERYTHING) -> Iterator[pa.Table]:
        """In pieces, none of them empty."""
        return filter(len, (group.to_table(filter=where) for group in self._row_groups("mentions", where)))

    def documents(self, ids: pa.Array) -> pa.Table:
        """The documents with these ids, in that order."""
        wanted = pc.field("doc_id").isin(ids)
        groups = (
            g for g in self._row_groups("documents") if len(g.to_table(columns=["doc_id"], filter=wanted))
        )
        found = pa.concat_tables(group.to_table(filter=wanted) for group in groups)
        return found.take(pc.index_in(ids, found["doc_id"]))

    def tagged_documents(self, where: pc.Expression, untagged: bool) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Pieces of the documents, each with its mentions in order; their column `doc` is a row of the piece.

        Without `untagged`, a piece that has none of the wanted mentions isn't read.
        """
        for groups in _blocks(self._row_groups("documents"), _size):
            ids = pa.concat_tables(group.to_table(columns=["doc_id"]) for group in groups)["doc_id"]
            mentions = self._mentions_of(ids, where)
            doc, first = mentions["doc"].to_numpy(), 0
            for group, size in zip(groups, map(_size, groups), strict=True):
                start, end = np.searchsorted(doc, [first, first + size])
                if untagged or end > start:
                    own = mentions[start:end].drop_columns("doc")
                    yield group.to_table(), own.append_column("doc", pa.array(doc[start:end] - first))
                first += size

    def _mentions_of(self, ids: pa.ChunkedArray, where: pc.Expression) -> pa.Table:
        """In order, with `doc` as a place in `ids`. Parts are skipped by their ranges of ids."""
        from wsd_core.tagging import MENTIONS

        low, high = pc.min_max(ids).values()
        pieces = self.mentions(where & (pc.field("doc_id") >= low) & (pc.field("doc_id") <= high))
        found = [MENTIONS.append(pa.field("doc", pa.int32())).empty_table()]
        for table in map(pa.concat_tables, _blocks(pieces)):  # Each look-up hashes all the ids anew.
            doc = pc.index_in(table["doc_id"], ids)
            found.append(table.select(MENTIONS.names).append_column("doc", doc).filter(doc.is_valid()))
        return pa.concat_tables(found).sort_by([(column, "ascending") for column in ("doc", "start", "end")])


def _size(group: ds.Fragment) -> int:
    return group.row_groups[0].num_rows


def _blocks(pieces: Iterable[Piece], size: Callable[[Any], int] = len) -> Iterator[list[Piece]]:
    """Consecutive pieces that have about `BLOCK_ROWS` rows together."""
    block, rows = [], 0
    for piece in pieces:
        block.append(piece)
        if (rows := rows + size(piece)) >= BLOCK_ROWS:
            yield block
            block, rows = [], 0
    if rows:
        yield block
