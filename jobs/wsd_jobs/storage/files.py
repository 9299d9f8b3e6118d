"""The few operations on files that the driver needs, on a local disk or on any file system of Spark's."""

import glob
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from pyspark.sql import SparkSession

# Options that make Spark read exactly the listed files. With only the first, Spark 4.3 reads each file
# several times if its path has a glob character.
EXACT_PATHS = {"__globPaths__": "false", "recursiveFileLookup": "true"}


class Entry(NamedTuple):
    path: str
    size: int
    stamp: str  # changes whenever the content does
    is_folder: bool

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def is_local(location: str) -> bool:
    return location.startswith("file:/") or not re.match(r"[A-Za-z][\w+.-]+:/", location)


def absolute(location: str) -> str:
    """A local location as an absolute path; any other as it is."""
    if not is_local(location):
        return location.rstrip("/")
    path = unquote(urlsplit(location).path) if location.startswith("file:/") else location
    return os.path.abspath(Path(path).expanduser())  # noqa: PTH100  A link keeps its own name.


def for_spark(location: str) -> str:
    """A cluster takes a bare path to be on its default file system."""
    return f"file:{location}" if is_local(location) else location


def flush(paths: Iterable[Path], root: Path) -> None:
    """Make sure that these files, and their folders up to `root`, would survive a power cut."""
    for path in {each for file in paths for each in (file, *file.parents) if each.is_relative_to(root)}:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class LocalFiles:
    def stat(self, path: str) -> Entry | None:
        if not Path(path).exists():
            return None
        status = Path(path).stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"  # No copy can set the last.
        return Entry(path, status.st_size, stamp, Path(path).is_dir())

    def names(self, folder: str) -> list[str]:
        return sorted(path.name for path in Path(folder).iterdir()) if Path(folder).is_dir() else []

    def glob(self, pattern: str) -> list[str]:
        return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207

    def read(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def write(self, path: str, content: bytes) -> None:
        """Atomically: a reader sees the old content or the new."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        (new := Path(path).with_name(f".{Path(path).name}.new")).write_bytes(content)
        flush([new], new)
        flush([new.replace(path)], new.parent)

    def delete(self, path: str) -> None:
        if Path(path).is_dir() and not Path(path).is_symlink():
            shutil.rmtree(path, ignore_errors=True)  # A killed run's JVM may still be writing there.
        else:
            Path(path).unlink(missing_ok=True)

    def upload(self, source: Path, path: str) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, path)

    def download(self, path: str, target: Path) -> Path:
        return Path(shutil.copyfile(path, target))


class HadoopFiles:
    def __init__(self, spark: SparkSession, location: str) -> None:
        jvm: Any = spark._jvm
        self._path = jvm.org.apache.hadoop.fs.Path
        self._system = self._path(location).getFileSystem(spark._jsc.hadoopConfiguration())

    def stat(self, path: str) -> Entry | None:
        if not self._system.exists(self._path(path)):
            return None
        status = self._system.getFileStatus(self._path(path))
        size = status.getLen()
        return Entry(path, size, f"{size} {status.getModificationTime()}", status.isDirectory())

    def names(self, folder: str) -> list[str]:
        if not self.stat(folder):
            return []
        return sorted(status.getPath().getName() for status in self._system.listStatus(self._path(folder)))

    def glob(self, pattern: str) -> list[str]:
        return sorted(
            status.getPath().toString() for status in self._system.globStatus(self._path(pattern)) or []
        )

    def read(self, path: str) -> bytes:
        stream = self._system.open(self._path(path))
        try:
            return bytes(stream.readAllBytes())
        finally:
            stream.close()

    def write(self, path: str, content: bytes) -> None:
        """Atomically, to a path that doesn't exist yet: Hadoop's rename doesn't replace."""
        stream = self._system.create(self._path(f"{path}.new"), True)
        try:
            stream.write(content)
        finally:
            stream.close()
        if not self.rename(f"{path}.new", path):
            raise OSError(f"{path}: could not be written")

    def rename(self, path: str, target: str) -> bool:
        return self._system.rename(self._path(path), self._path(target))

    def delete(self, path: str) -> None:
        self._system.delete(self._path(path), True)

    def upload(self, source: Path, path: str) -> None:
        self._system.copyFromLocalFile(False, True, self._path(for_spark(str(source))), self._path(path))

    def download(self, path: str, target: Path) -> Path:
        self._system.copyToLocalFile(False, self._path(path), self._path(for_spark(str(target))), True)
        return target


Files = LocalFiles | HadoopFiles


def files_at(location: str, spark: SparkSession | None) -> Files:
    """A local location needs no session."""
    return LocalFiles() if is_local(location) or not spark else HadoopFiles(spark, location)
