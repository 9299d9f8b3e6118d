"""Read a run's tables a piece at a time, so that memory doesn't depend on the size of the corpus."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from wsd_core.errors import InputError
from wsd_core.results.names import find_term

if TYPE_CHECKING:
    from wsd_core.tagging import Tagger

BLOCK_DOCUMENTS = 500_000  # Their ids and mentions, but not their text, are in memory together.
EVERYTHING = pc.scalar(True)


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
        for groups, ids in self._blocks():
            low, high = pc.min_max(ids).values()
            doc_id = pc.field("doc_id")
            pieces = list(self.mentions(where & (doc_id >= low) & (doc_id <= high) & doc_id.isin(ids)))
            mentions = pa.concat_tables(pieces) if pieces else _no_mentions()
            mentions = mentions.append_column("doc", pc.index_in(mentions["doc_id"], ids))
            mentions = mentions.sort_by([(column, "ascending") for column in ("doc", "start", "end")])
            doc, first = mentions["doc"].to_numpy(), 0
            for group, size in groups:
                start, end = np.searchsorted(doc, [first, first + size])
                if untagged or end > start:
                    own = mentions[start:end].drop_columns("doc")
                    yield group.to_table(), own.append_column("doc", pa.array(doc[start:end] - first))
                first += size

    def _blocks(self) -> Iterator[tuple[list[tuple[ds.Fragment, int]], pa.Array]]:
        """Runs of the documents' row groups, with their sizes, and all the ids in each run."""
        groups, ids = [], []
        for group in self._row_groups("documents"):
            if len(own := group.to_table(columns=["doc_id"])["doc_id"]):
                groups.append((group, len(own)))
                ids += own.chunks
            if sum(size for _, size in groups) >= BLOCK_DOCUMENTS:
                yield groups, pa.concat_arrays(ids)
                groups, ids = [], []
        if groups:
            yield groups, pa.concat_arrays(ids)


def _no_mentions() -> pa.Table:
    from wsd_core.tagging import MENTIONS

    return MENTIONS.empty_table()
