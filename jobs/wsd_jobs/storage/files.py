"""The few operations on files that the driver needs, on a local disk or on any file system of Spark's."""

import glob
import os
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from pyspark.sql import SparkSession


class Entry(NamedTuple):
    path: str
    size: int
    modified: float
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


class LocalFiles:
    def stat(self, path: str) -> Entry | None:
        if not Path(path).exists():
            return None
        status = Path(path).stat()
        return Entry(path, status.st_size, status.st_mtime, Path(path).is_dir())

    def names(self, folder: str) -> list[str]:
        return sorted(path.name for path in Path(folder).iterdir()) if Path(folder).is_dir() else []

    def glob(self, pattern: str) -> list[str]:
        return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207

    def read(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def write(self, path: str, content: bytes) -> None:
        """Atomically: a reader sees the old content or the new."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(f"{path}.new").write_bytes(content)
        Path(f"{path}.new").replace(path)

    def delete(self, path: str) -> None:
        if Path(path).is_dir() and not Path(path).is_symlink():
            shutil.rmtree(path)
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
        return Entry(path, status.getLen(), status.getModificationTime() / 1000, status.isDirectory())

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
        if not self._system.rename(self._path(f"{path}.new"), self._path(path)):
            raise OSError(f"{path}: could not be written")

    def delete(self, path: str) -> None:
        self._system.delete(self._path(path), True)

    def upload(self, source: Path, path: str) -> None:
        self._system.copyFromLocalFile(False, True, self._path(for_spark(str(source))), self._path(path))

    def download(self, path: str, target: Path) -> Path:
        self._system.copyToLocalFile(False, self._path(path), self._path(for_spark(str(target))), True)
        return target


Files = LocalFiles | HadoopFiles


def files_at(location: str, spark: SparkSession) -> Files:
    return LocalFiles() if is_local(location) else HadoopFiles(spark, location)
