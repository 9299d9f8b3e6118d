"""The report's files. A page opened from disk may load scripts but not JSON, so the data is in scripts.

index.html    the page, with its style, its code and, on one line, the index of terms
terms-N.js    the entries of the index's N-th `TERMS_A_FILE` terms, one a line
"""

import json
import re
from collections.abc import Iterable
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

from wsd_core.errors import InputError

TERMS_A_FILE = 250
INDEX_OPENS, INDEX_CLOSES = '<script id="index" type="application/json">', "</script>"

Entry = dict[str, Any]


def _json(value: Any) -> str:
    """In ASCII, on one line, and with nothing that a reader could take for a tag."""
    return json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")


def write_report(folder: Path, entries: Iterable[Entry]) -> list[Path]:
    """Write the files into `folder`, and list them."""
    folder.mkdir(parents=True, exist_ok=True)
    entries, index, written = iter(entries), [], [folder / "index.html"]
    while some := list(islice(entries, TERMS_A_FILE)):
        number = len(written) - 1
        written.append(folder / f"terms-{number}.js")
        lines = "".join(f"{_json(entry)},\n" for entry in some)
        written[-1].write_text(f"addTerms({number}, [\n{lines}]);\n", "ascii")
        index += [
            [entry["term"], entry["mentions"], [[s["sense"], round(s["share"], 3)] for s in entry["senses"]]]
            for entry in some
        ]
    assets = files(__package__)
    parts = {name: (assets / name).read_text("utf-8") for name in ("page.css", "page.js")}
    parts["index"] = INDEX_OPENS + _json({"termsAFile": TERMS_A_FILE, "terms": index}) + INDEX_CLOSES
    page = re.sub(r"\{\{(.+?)\}\}", lambda slot: parts[slot[1]], (assets / "page.html").read_text("utf-8"))
    written[0].write_text(page, "utf-8")
    return written


class Report:
    """A written report, read back a term at a time."""

    def __init__(self, run: Path) -> None:
        self.folder = (run / "report").resolve()
        if not (self.folder / "index.html").is_file():
            raise InputError(f"{run}: holds no report; give the --out folder of a finished `wsd run`")
        page = (self.folder / "index.html").read_text("utf-8")
        if INDEX_OPENS not in page:
            raise InputError(f"{self.folder / 'index.html'}: is not a report that wsd wrote")
        index = json.loads(page.partition(INDEX_OPENS)[2].partition(INDEX_CLOSES)[0])
        self._terms_a_file: int = index["termsAFile"]
        # Each term, its mentions, and its senses' names and shares.
        self.index: list[tuple[str, int, list[tuple[str, float]]]] = index["terms"]
        self.terms = [row[0] for row in self.index]

    def entry(self, term: str) -> Entry:
        number, line = divmod(self.terms.index(term), self._terms_a_file)
        with (self.folder / f"terms-{number}.js").open(encoding="ascii") as lines:
            return json.loads(next(islice(lines, line + 1, None)).rstrip(",\n"))
