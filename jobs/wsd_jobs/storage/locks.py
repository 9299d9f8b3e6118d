"""One run at a time in a folder. A dead run's lock doesn't block the next."""

import fcntl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from py4j.protocol import Py4JError

from wsd_core.errors import InputError
from wsd_jobs.storage.files import HadoopFiles

BEAT_SECONDS, LEASE_SECONDS = 2.0, 30.0
IsHeld = Callable[[], bool]


def _taken(place: str | Path) -> InputError:
    return InputError(f"{place}: another run is writing here")


@contextmanager
def file_lock(file: Path, place: str | Path) -> Iterator[IsHeld]:
    """The system frees it when this process dies."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _taken(place) from None
        yield lambda: True


def _wait_out_others(files: HadoopFiles, folder: str, own: str, place: str) -> None:
    """A lease that shows a new beat is alive. Watching for one needs no clock in common."""

    def beats() -> set[str]:
        return {name for name in files.names(folder) if not name.startswith(own)}

    first, deadline = beats(), time.monotonic() + LEASE_SECONDS
    while now := beats():
        if now - first:
            raise _taken(place)
        if time.monotonic() > deadline:
            for name in now:
                files.delete(f"{folder}/{name}")
        else:
            time.sleep(BEAT_SECONDS / 2)


@contextmanager
def lease(files: HadoopFiles, folder: str, place: str) -> Iterator[IsHeld]:
    """Where there are no locks, a run keeps renaming a file. If another run deletes that, it has lost."""
    own, beat, ended, renaming = uuid4().hex, 0, threading.Event(), threading.Lock()

    def keep_beating() -> None:
        nonlocal beat
        while not ended.wait(BEAT_SECONDS):
            with renaming, suppress(Py4JError):  # One missed beat loses nothing.
                beat += files.rename(f"{folder}/{own}-{beat}", f"{folder}/{own}-{beat + 1}")

    def is_held() -> bool:
        with renaming:
            return files.stat(f"{folder}/{own}-{beat}") is not None

    files.write(f"{folder}/{own}-0", b"")
    (heart := threading.Thread(target=keep_beating, daemon=True)).start()
    try:
        _wait_out_others(files, folder, own, place)
        yield is_held
    finally:
        ended.set()
        heart.join()
        files.delete(f"{folder}/{own}-{beat}")
