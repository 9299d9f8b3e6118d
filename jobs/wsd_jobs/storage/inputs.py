"""Turn the INPUT arguments into the list of files to read, in the order in which they apply."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pyspark.sql import SparkSession

from wsd_core.errors import InputError
from wsd_core.reading.files import order_files
from wsd_jobs.storage.files import Entry, Files, absolute, files_at
from wsd_jobs.storage.links import STORE


class InputFile(NamedTuple):
    path: str
    size: int
    stamp: str
    checksum: str | None  # the text of its .md5 file
    key: int = 0  # stands for its records from one run to the next


class Inputs(NamedTuple):
    files: list[InputFile]
    passed_over: dict[str, str]  # the reason for each file in a folder that isn't corpus


def _reason_to_pass_over(files: Files, entry: Entry, request_files: Collection[str]) -> str | None:
    if entry.name.startswith(".") or entry.name in ("_SUCCESS", STORE):
        return "hidden"
    if entry.path in request_files:
        return "given as an option"
    if entry.is_folder:
        return "an output folder" if files.stat(f"{entry.path}/{STORE}") else None
    if re.fullmatch(r"README(\.\w+)?|.*\.dtd|.*_stats\.html", entry.name):
        return "documentation"
    return None


def _walk(
    files: Files, paths: Sequence[str], request_files: Collection[str], passed_over: dict[str, str]
) -> Iterator[Entry]:
    for path in paths:
        if not (entry := files.stat(path)):
            raise InputError(f"{path}: is a link to nothing")
        if reason := _reason_to_pass_over(files, entry, request_files):
            passed_over[path] = reason
        elif entry.is_folder:
            yield from _walk(
                files, [f"{path}/{name}" for name in files.names(path)], request_files, passed_over
            )
        elif not path.endswith(".md5"):
            yield entry
        elif not files.stat(path.removesuffix(".md5")):
            raise InputError(f"{path}: the file that this checksum belongs to is missing")


def list_inputs(
    spark: SparkSession | None, arguments: Sequence[str], request_files: Collection[str] = ()
) -> Inputs:
    found: dict[str, InputFile] = {}
    passed_over: dict[str, str] = {}
    for argument in arguments:
        location = absolute(argument)
        files = files_at(location, spark)
        entry = files.stat(location)
        if entry and not entry.is_folder and not location.endswith(".md5"):
            entries = [entry]
        else:
            is_folder = entry and entry.is_folder
            paths = (
                [f"{location}/{name}" for name in files.names(location)]
                if is_folder
                else files.glob(location)
            )
            entries = list(_walk(files, paths, set(map(absolute, request_files)), passed_over))
        if not entries and (not entry or entry.is_folder):
            raise InputError(f"{argument}: {'holds no corpus files' if entry else 'no such file or folder'}")
        for path, size, stamp, _ in entries:
            checksum = (
                files.read(f"{path}.md5").decode(errors="replace") if files.stat(f"{path}.md5") else None
            )
            found[path] = InputFile(path, size, stamp, checksum)
    if not found:
        raise InputError(f"{arguments[0]}: is a checksum; give the file that it belongs to")
    return Inputs([found[path] for path in order_files(list(found))], passed_over)
