"""An output folder. Parts are immutable, a snapshot lists them, and one atomic step publishes it.

_wsd/parts/RUN/TABLE/...      the files that runs wrote
_wsd/snapshots/N.json         each table's parts; the highest N is the published one, unless there is
_wsd/current -> views/N       on a local disk: hard links to snapshot N's parts, by table
TABLE -> _wsd/current/TABLE   on a local disk
"""

import fcntl
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from wsd_core.errors import InputError
from wsd_jobs.storage.files import absolute, files_at, for_spark, is_local

FORMAT_VERSION = 1
STORE = "_wsd"
SNAPSHOTS_KEPT = 2
RECORD = "run.json"

Tables = dict[str, list[str]]  # each table's parts, relative to the output folder


class Output:
    def __init__(self, spark: SparkSession, location: str) -> None:
        self.spark, self.root = spark, absolute(location)
        self.files = files_at(self.root, spark)
        self._store = f"{self.root}/{STORE}"
        self._run = f"{STORE}/parts/{uuid4().hex[:12]}"

    def _published_numbers(self) -> list[int]:
        names = self.files.names(f"{self._store}/snapshots")
        numbers = sorted(int(name[:-5]) for name in names if re.fullmatch(r"\d+\.json", name))
        if not is_local(self.root):
            return numbers
        pointer = Path(self._store, "current")
        if pointer.is_dir() and not pointer.is_symlink():
            return numbers  # a copy that followed the links
        return [n for n in numbers if pointer.is_symlink() and n <= int(pointer.readlink().name)]

    def _snapshot(self, number: int) -> dict[str, Any]:
        path = f"{self._store}/snapshots/{number}.json"
        snapshot = json.loads(self.files.read(path))
        if snapshot["format"] > FORMAT_VERSION:
            raise InputError(f"{path}: has format {snapshot['format']}, newer than this medline-wsd reads")
        return snapshot

    def published(self) -> dict[str, Any] | None:
        """The current snapshot: its `tables`, and the `run` that wrote it."""
        numbers = self._published_numbers()
        return self._snapshot(numbers[-1]) if numbers else None

    def _refuse_foreign_files(self, tables: list[str]) -> None:
        entry, names = self.files.stat(self.root), self.files.names(self.root)
        if entry and not entry.is_folder:
            raise InputError(f"{self.root}: is a file; --out needs a folder")
        if STORE not in names:
            foreign = [name for name in names if not name.startswith(".")]
        else:  # Users may keep their own files beside the tables, but not in a table's place.
            local = is_local(self.root)
            foreign = [name for name in names if local and name in tables and not self._is_own_link(name)]
        if foreign:
            raise InputError(
                f"{self.root}: holds {foreign[0]!r}, which wsd didn't put there; choose another --out"
            )

    def _is_own_link(self, name: str) -> bool:
        path = Path(self.root, name)
        return path.is_symlink() and path.readlink() == Path(STORE, "current", name)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if not is_local(self.root):
            yield
            return
        Path(self._store).mkdir(parents=True, exist_ok=True)
        with Path(self._store, "lock").open("w") as lock:
            try:
                fcntl.flock(
                    lock, fcntl.LOCK_EX | fcntl.LOCK_NB
                )  # The system frees it when this process dies.
            except BlockingIOError:
                raise InputError(f"{self.root}: another run is writing here") from None
            yield

    @contextmanager
    def writing(self, command: str, tables: list[str]) -> Iterator[None]:
        """Hold the folder for one run, and clear up after it however it ends."""
        self._refuse_foreign_files([*tables, RECORD])
        existed = self.files.stat(self.root)
        with self._locked():
            if (earlier := self.published()) and earlier["run"]["command"] != command:
                wrote = earlier["run"]["command"]
                raise InputError(f"{self.root}: holds the output of `wsd {wrote}`; choose another --out")
            try:
                yield
            finally:
                self._drop_unlisted()
                if not self._published_numbers():
                    self.files.delete(self._store if existed else self.root)

    def path(self, part: str) -> str:
        return f"{self.root}/{part}"

    def write(self, name: str, frame: DataFrame) -> list[str]:
        """Write new parts. They are dropped when the run ends, unless they were published."""
        folder = f"{self._run}/{name}"
        frame.write.parquet(for_spark(self.path(folder)))
        return [
            f"{folder}/{part}" for part in self.files.names(self.path(folder)) if part.startswith("part-")
        ]

    def add(self, name: str, source: Path) -> str:
        """Add a local file as a part."""
        part = f"{self._run}/{name}/{source.name}"
        self.files.upload(source, self.path(part))
        return part

    def download(self, part: str, folder: Path) -> Path:
        return self.files.download(self.path(part), folder / Path(part).name)

    def read(self, parts: list[str], schema: StructType) -> DataFrame:
        reader = self.spark.read.schema(schema).option("__globPaths__", "false")
        return reader.parquet(*(for_spark(self.path(part)) for part in parts))

    def publish(self, tables: Tables, record: dict[str, Any]) -> None:
        number = max(self._published_numbers(), default=0) + 1
        snapshot = {"format": FORMAT_VERSION, "tables": tables, "run": record}
        self.files.write(f"{self._store}/snapshots/{number}.json", json.dumps(snapshot).encode())
        if is_local(self.root):
            self._link(number, tables, record)

    def _link(self, number: int, tables: Tables, record: dict[str, Any]) -> None:
        view = Path(self._store, "views", str(number))
        self.files.delete(str(view))
        for name, parts in tables.items():
            (view / name).mkdir(parents=True)
            for part in parts:
                (view / name / Path(part).name).hardlink_to(self.path(part))
        (view / RECORD).write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")
        for name in [*tables, RECORD]:
            if not self._is_own_link(name):
                Path(self.root, name).symlink_to(Path(STORE, "current", name))
        pointer = Path(self._store, "current.new")
        pointer.unlink(missing_ok=True)
        pointer.symlink_to(view.relative_to(self._store))
        os.sync()  # After a power cut, the pointer must not lead to parts that never reached the disk.
        pointer.replace(pointer.with_suffix(""))

    def _drop_unlisted(self) -> None:
        kept = self._published_numbers()[-SNAPSHOTS_KEPT:]
        for folder in ("snapshots", "views"):
            for name in self.files.names(f"{self._store}/{folder}"):
                if name.removesuffix(".json") not in map(str, kept):
                    self.files.delete(f"{self._store}/{folder}/{name}")
        tables = [parts for number in kept for parts in self._snapshot(number)["tables"].values()]
        needed = {str(path) for parts in tables for part in parts for path in (part, *Path(part).parents)}
        folders = [f"{STORE}/parts"]
        for folder in folders:
            for path in (f"{folder}/{name}" for name in self.files.names(self.path(folder))):
                if path not in needed:
                    self.files.delete(self.path(path))
                elif path.count("/") < 4:
                    folders.append(path)
