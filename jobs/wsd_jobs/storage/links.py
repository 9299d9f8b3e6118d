"""On a local disk, show a snapshot's tables under their plain names, and switch them all in one step.

_wsd/views/N/TABLE/...        hard links to snapshot N's parts
_wsd/current -> views/N       the pointer
TABLE -> _wsd/current/TABLE
"""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wsd_jobs.storage.files import flush

STORE = "_wsd"
RECORD = "run.json"


def pointed_at(root: Path) -> int:
    """The number of the snapshot that is shown, or 0."""
    pointer = root / STORE / "current"
    return int(pointer.readlink().name) if pointer.is_symlink() else 0


def is_own(path: Path) -> bool:
    return path.is_symlink() and path.readlink() == Path(STORE, "current", path.name)


def switch(root: Path, number: int, tables: Mapping[str, Sequence[str]], record: dict[str, Any]) -> None:
    """Tables whose names start with `_` are for later runs, and get no link."""
    store, shown = root / STORE, [name for name in tables if not name.startswith("_")]
    shutil.rmtree(view := store / "views" / str(number), ignore_errors=True)
    for name in shown:
        (view / name).mkdir(parents=True)
        for part in tables[name]:
            (view / name / Path(part).name).hardlink_to(root / part)
    (view / RECORD).write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")
    for name in [*shown, RECORD]:
        if not is_own(root / name):
            (root / name).symlink_to(Path(STORE, "current", name))
    flush([view / name for name in (*shown, RECORD)], root)
    (pointer := store / "current.new").unlink(missing_ok=True)
    pointer.symlink_to(view.relative_to(store))
    pointer.replace(store / "current")
    flush([store], root)  # before older snapshots are deleted
