"""What a run remembers for the next one. Finished work is keyed on all that went into it."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

from pyarrow import csv
from pydantic import BaseModel

from wsd_core.errors import InputError
from wsd_jobs.request import Request
from wsd_jobs.settings import Settings
from wsd_jobs.storage.files import is_local
from wsd_jobs.storage.inputs import InputFile

NOT_IN_MODELS = {"master", "shards", "spark", "columns", "refit_growth"}


class ReadFile(BaseModel):
    path: str
    stamp: str
    content: str
    key: int


class Fit(BaseModel):
    key: int
    mentions: int  # in the corpus at the time


class History(BaseModel):
    files: list[ReadFile] = []
    run_key: int | None = None  # None if the run left work undone
    shared_key: int | None = None
    statistics_documents: int = 0
    fits: dict[str, Fit] = {}  # by term


def _key(*values: Any) -> int:
    """Fits a Spark long."""
    return int.from_bytes(hashlib.sha256(json.dumps(values, sort_keys=True).encode()).digest()[:8]) >> 1


def _content(file: InputFile, earlier: ReadFile | None) -> str:
    if not is_local(file.path):
        return file.stamp  # To hash them, the driver would have to download every file.
    if earlier and earlier.stamp == file.stamp:
        return earlier.content
    with Path(file.path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def identify(files: Sequence[InputFile], settings: Settings, earlier: History) -> list[ReadFile]:
    """A key for the records of each file. It survives a move to another folder, but no other change."""
    known = {file.path: file for file in earlier.files}
    with ThreadPoolExecutor(8) as pool:
        contents = pool.map(lambda file: _content(file, known.get(file.path)), files)
    shared, copies, identified = (settings.columns, version("medline-wsd")), Counter[int](), []
    for file, content in zip(files, contents, strict=True):
        copies[key := _key(PurePosixPath(file.path).name, content, file.checksum, shared)] += 1
        identified.append(
            ReadFile(path=file.path, stamp=file.stamp, content=content, key=_key(key, copies[key]))
        )
    return identified


def refuse_missing(earlier: Sequence[ReadFile], files: Sequence[ReadFile]) -> None:
    paths = {file.path for file in files}
    moved = {(PurePosixPath(file.path).name, file.content) for file in files}
    missing = [
        file.path
        for file in earlier
        if file.path not in paths and (PurePosixPath(file.path).name, file.content) not in moved
    ]
    if missing:
        more = f" (and {len(missing) - 1:,} more)" * (len(missing) > 1)
        raise InputError(
            f"{missing[0]}{more}: was read into this output, but is missing from INPUT, which must name the "
            "whole corpus; for a new corpus or baseline year, add --rebuild"
        )


def shared_key(request: Request, settings: Settings) -> int:
    """What every model depends on. That includes the other terms, since the longest match wins."""
    spans = io.BytesIO()
    if request.mentions is not None:
        csv.write_csv(request.mentions.drop_columns("row"), spans)
    return _key(
        [asdict(term) | {"senses": None} for term in request.terms],
        hashlib.sha256(spans.getbuffer()).hexdigest(),
        settings.model_dump(exclude=NOT_IN_MODELS),
        version("medline-wsd"),
    )


def term_keys(request: Request) -> dict[str, int]:
    """What only one term's model depends on."""
    labels: dict[str, list[Any]] = {}
    for span, label in sorted(request.labels.items()):
        labels.setdefault(span.term, []).append((span, label.sense, label.text))
    return {
        term.name: _key(term.senses, labels.get(term.name), request.seeds.get(term.name))
        for term in request.terms
    }


def run_key(files: Sequence[ReadFile], request: Request, settings: Settings) -> int:
    keys = [file.key for file in files]
    return _key(keys, shared_key(request, settings), term_keys(request), settings.refit_growth)
