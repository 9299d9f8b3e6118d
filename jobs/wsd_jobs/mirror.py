"""Copy NLM's baseline and update files into a folder. A file gets its name once its checksum is right."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from ssl import SSLError
from time import sleep
from typing import TypeVar
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from wsd_core.errors import InputError
from wsd_core.reading.files import order_files
from wsd_core.reading.streams import verify_checksum
from wsd_jobs.storage.files import LocalFiles, flush
from wsd_jobs.storage.locks import file_lock

FOLDERS = ("baseline", "updatefiles")
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, TIMEOUT_SECONDS = 2.0, 120.0, 60.0
Result = TypeVar("Result")


class _Damaged(Exception):
    pass


def _retried(attempt: Callable[[], Result], url: str, retries: int) -> Result:
    """Errors of the local disk are not the server's, and end the command at once."""
    failures = 0
    while True:
        try:
            return attempt()
        except (URLError, HTTPException, ConnectionError, TimeoutError, SSLError, _Damaged) as error:
            # A 404 passes too: NLM may list a file a moment before its checksum is there.
            refused = isinstance(error, HTTPError) and error.code in (400, 401, 403, 410)
            if refused or failures == retries:
                cause = error.reason if type(error) is URLError else error
                raise InputError(f"{url}: {cause}; tried {failures + 1} time{'s' * bool(failures)}") from None
        sleep(min(FIRST_WAIT_SECONDS * 2**failures, LONGEST_WAIT_SECONDS))
        failures += 1


def _open(url: str, start: int = 0) -> HTTPResponse:
    headers = {"User-Agent": "medline-wsd"} | ({"Range": f"bytes={start}-"} if start else {})
    return urlopen(Request(url, headers=headers), timeout=TIMEOUT_SECONDS)


def _text(url: str) -> str:
    with _open(url) as response:
        return response.read().decode(errors="replace")


def _continue_download(url: str, partial_file: Path) -> None:
    try:
        response = _open(url, partial_file.stat().st_size if partial_file.exists() else 0)
    except HTTPError as error:
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # It is all there.
        raise
    with response, partial_file.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        shutil.copyfileobj(response, file)
        if response.length:
            raise _Damaged("the connection closed before the end of the file")


def _download(url: str, target: Path) -> None:
    """The checksum's file comes last, and marks the pair as finished."""
    checksum, hidden = _text(f"{url}.md5"), target.with_name(f".{target.name}.part")
    target.parent.mkdir(exist_ok=True)
    if target.exists():
        target.replace(hidden)
    _continue_download(url, hidden)
    try:
        with hidden.open("rb") as stream:
            verify_checksum(url, stream, checksum)
    except InputError:
        hidden.unlink()
        raise _Damaged("the download doesn't match its checksum") from None
    flush([hidden], hidden)
    hidden.replace(target)
    LocalFiles().write(f"{target}.md5", checksum.encode())


def _listed(url: str, retries: int) -> list[str]:
    """Each file's path under `url`, in NLM's order."""
    names = set()
    for folder in FOLDERS:
        page = _retried(partial(_text, f"{url}/{folder}/"), f"{url}/{folder}/", retries)
        names |= {f"{folder}/{name}" for name in re.findall(r"\bpubmed\d\dn\d{4,}\.xml\.gz", page)}
    if not names:
        raise InputError(f"{url}: lists no MEDLINE files in {' or '.join(FOLDERS)}")
    return order_files(list(names))


@contextmanager
def missing_files(url: str, folder: Path, first: int | None, retries: int) -> Iterator[list[str]]:
    """Hold the folder, and list what it lacks."""
    if not re.match(r"https?://[^/\s]+\S*$", url):
        raise InputError(f"--url {url}: must be an https:// or http:// address")
    with file_lock(folder / ".lock", folder):
        names = _listed(url, retries)[:first]
        try:
            order_files([*names, *map(str, folder.glob("*/pubmed*.xml.gz"))])
        except InputError:
            raise InputError(
                f"{folder}: holds another baseline year than the server's {names[0]}; "
                "fetch into a new folder, and run on that with --rebuild"
            ) from None
        yield [name for name in names if not ((folder / name).exists() and (folder / f"{name}.md5").exists())]


def fetch_file(url: str, folder: Path, name: str, retries: int) -> None:
    _retried(partial(_download, f"{url}/{name}", folder / name), f"{url}/{name}", retries)
