"""An output folder. Parts are immutable, a snapshot lists them, and one atomic step publishes it.

_wsd/parts/RUN/TABLE/...      the files that runs wrote
_wsd/staged/ID/...            the records of the input files that unfinished runs have read
_wsd/snapshots/N.json         each table's parts; the highest N is the published one

On a local disk, `links.py` then shows that snapshot's tables under their plain names.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from uuid import uuid4

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from wsd_core.errors import InputError
from wsd_jobs.rows import Rows, spark_shuffle, union
from wsd_jobs.storage import direct, links, locks
from wsd_jobs.storage.files import EXACT_PATHS, HadoopFiles, absolute, files_at, flush, for_spark, is_local
from wsd_jobs.storage.links import RECORD, STORE

FORMAT_VERSION = 1
SNAPSHOTS_KEPT = 2
STAGED = f"{STORE}/staged"
WORTH_RESUMING = 8 << 20  # bytes of records; after a refusal, fewer are dropped with everything else

Tables = dict[str, list[str]]  # each table's parts, relative to the output folder


class Snapshot(NamedTuple):
    tables: Tables
    run: dict[str, Any]  # as in run.json
    history: dict[str, Any]


class Output:
    def __init__(self, spark: Callable[[], SparkSession], location: str) -> None:
        self.root, self._spark = absolute(location), spark
        self._local = Path(self.root) if is_local(self.root) else None
        self.files = files_at(self.root, None if self._local else spark())
        self._store = f"{self.root}/{STORE}"
        self._run = f"{STORE}/parts/{uuid4().hex[:12]}"
        self._is_held: locks.IsHeld = lambda: False

    def _published_numbers(self) -> list[int]:
        names = self.files.names(f"{self._store}/snapshots")
        return sorted(int(name[:-5]) for name in names if re.fullmatch(r"\d+\.json", name))

    def _snapshot(self, number: int) -> Snapshot:
        path = f"{self._store}/snapshots/{number}.json"
        try:
            stored = json.loads(self.files.read(path))
            if stored["format"] <= FORMAT_VERSION:
                return Snapshot(stored["tables"], stored["run"], stored["history"])
        except (ValueError, KeyError) as error:
            raise InputError(f"{path}: is damaged ({error})") from None
        raise InputError(
            f"{path}: has format {stored['format']}, newer than this medline-wsd reads; upgrade it"
        )

    def published(self) -> Snapshot | None:
        numbers = self._published_numbers()
        return self._snapshot(numbers[-1]) if numbers else None

    def _refuse_foreign_files(self, tables: Sequence[str]) -> None:
        entry, names = self.files.stat(self.root), self.files.names(self.root)
        if entry and not entry.is_folder:
            raise InputError(f"{self.root}: is a file; --out needs a folder")
        if STORE not in names:
            foreign = [name for name in names if not name.startswith(".")]
        else:  # Users may keep their own files beside the tables, but not in a table's place.
            foreign = [n for n in names if self._local and n in tables and not links.is_own(self._local / n)]
        if foreign:
            raise InputError(
                f"{self.root}: holds {foreign[0]!r}, which wsd didn't put there; choose another --out"
            )

    @contextmanager
    def writing(self, command: str, tables: Sequence[str]) -> Iterator[None]:
        """Hold the folder for one run, and clear up after it however it ends."""
        self._refuse_foreign_files([*tables, RECORD])
        existed = self.files.stat(self.root)
        if isinstance(self.files, HadoopFiles):
            lock = locks.lease(self.files, f"{self._store}/leases", self.root)
        else:
            lock = locks.file_lock(Path(self._store, "lock"), self.root)
        with lock as self._is_held:
            if (earlier := self.published()) and (wrote := earlier.run["command"]) != command:
                raise InputError(f"{self.root}: holds the output of `wsd {wrote}`; choose another --out")
            self._drop_unlisted()  # A killed run may have left either undone.
            self._show_published()
            try:
                yield
                self.files.delete(self.path(STAGED))
            finally:
                if self._is_held():
                    self._clear_up(self._store if existed else self.root)

    def _clear_up(self, made: str) -> None:
        self._drop_unlisted()
        sizes = (entry.size for part in self.staged() if (entry := self.files.stat(self.path(part))))
        if sum(sizes) < WORTH_RESUMING:
            self.files.delete(self.path(STAGED) if self._published_numbers() else made)

    def path(self, part: str) -> str:
        return f"{self.root}/{part}"

    def _parts_in(self, folder: str) -> list[str]:
        return [
            f"{folder}/{name}" for name in self.files.names(self.path(folder)) if name.startswith("part-")
        ]

    def _write(self, folder: str, pieces: Sequence[Rows], lasting: bool, **options: str) -> list[str]:
        if self._local:
            written = (direct.write_parts(rows, self._local / folder, lasting) for rows in pieces)
            return [f"{folder}/{name}" for names in written for name in names]
        union(pieces).write.options(**options).parquet(for_spark(self.path(folder)))
        return self._parts_in(folder)

    def write(self, name: str, *pieces: Rows, lasting: bool = True) -> list[str]:
        """Write new parts. They are dropped when the run ends, unless they were published."""
        return self._write(f"{self._run}/{name}", pieces, lasting)

    def stage(self, *pieces: Rows) -> list[str]:
        """Write parts that outlive a crash: each task's one part appears, whole, as soon as the task ends."""
        options = {"mapreduce.fileoutputcommitter.algorithm.version": "2", "maxRecordsPerFile": "0"}
        return self._write(f"{STAGED}/{uuid4().hex[:12]}", pieces, lasting=False, **options)

    def shuffle(self, pieces: Sequence[Rows], partitions: int) -> Rows:
        if not self._local:
            return spark_shuffle(pieces, partitions)
        return direct.shuffle(pieces, partitions, self._local / self._run / uuid4().hex[:12])

    def staged(self) -> list[str]:
        return [
            part
            for name in self.files.names(self.path(STAGED))
            for part in self._parts_in(f"{STAGED}/{name}")
        ]

    def add(self, name: str, source: Path) -> str:
        """Add a local file as a part."""
        part = f"{self._run}/{name}/{source.name}"
        self.files.upload(source, self.path(part))
        return part

    def download(self, part: str, folder: Path) -> Path:
        return self.files.download(self.path(part), folder / Path(part).name)

    def frame(self, parts: list[str], schema: pa.Schema, **options: str) -> DataFrame:
        """For queries."""
        reader = self._spark().read.schema(from_arrow_schema(schema)).options(**EXACT_PATHS, **options)
        return reader.parquet(*(for_spark(self.path(part)) for part in parts))

    def rows(self, parts: list[str], schema: pa.Schema) -> Rows:
        """For library code."""
        if self._local:
            return direct.read_parts(self._spark(), list(map(self.path, parts)), schema)
        return Rows(self.frame(parts, schema), schema)

    def publish(self, snapshot: Snapshot) -> None:
        if not self._is_held():
            raise InputError(f"{self.root}: this run stalled, and another has taken the folder over")
        number = max(self._published_numbers(), default=0) + 1
        if self._local:
            flush([self._local / part for parts in snapshot.tables.values() for part in parts], self._local)
        stored = json.dumps({"format": FORMAT_VERSION} | snapshot._asdict()).encode()
        self.files.write(f"{self._store}/snapshots/{number}.json", stored)
        self._show_published()

    def _show_published(self) -> None:
        numbers = self._published_numbers()
        if self._local and numbers and links.pointed_at(self._local) != numbers[-1]:
            tables, record, _ = self._snapshot(numbers[-1])
            links.switch(self._local, numbers[-1], tables, record)

    def _drop_unlisted(self) -> None:
        kept = self._published_numbers()[-SNAPSHOTS_KEPT:]
        for folder in ("snapshots", "views"):
            for name in self.files.names(f"{self._store}/{folder}"):
                if name.removesuffix(".json") not in map(str, kept):
                    self.files.delete(f"{self._store}/{folder}/{name}")
        listed = [parts for number in kept for parts in self._snapshot(number).tables.values()]
        needed = {str(folder) for parts in listed for part in parts for folder in PurePosixPath(part).parents}
        for run in (f"{STORE}/parts/{name}" for name in self.files.names(f"{self._store}/parts")):
            tables = (
                [f"{run}/{name}" for name in self.files.names(self.path(run))] if run in needed else [run]
            )
            for folder in set(tables) - needed:
                self.files.delete(self.path(folder))
