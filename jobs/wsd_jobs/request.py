"""What the user asks about: the terms, and any spans, labels and seeds for them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.reading.seeds import read_seeds
from wsd_core.reading.spans import read_labels, read_mentions
from wsd_core.reading.terms import read_terms
from wsd_core.text.terms import Seed, Term


class Span(NamedTuple):
    term: str
    doc_id: str
    start: int
    end: int


class Label(NamedTuple):
    sense: str
    row: int  # in the labels file
    text: str = ""  # of its document, once that has been looked up
    outlived: bool = False  # The corpus no longer has that text.


@dataclass(frozen=True)
class Request:
    terms: list[Term]  # sorted by name, so that the order of arguments changes nothing
    mentions: pa.Table | None = None
    labels: dict[Span, Label] = field(default_factory=dict)
    seeds: dict[str, list[Seed]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # by option, for messages and the record
    lists_terms: bool = True  # if not, they may be discovered

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]


def read_request(
    terms_file: Path | None = None,
    names: Sequence[str] = (),
    mentions_file: Path | None = None,
    labels_file: Path | None = None,
    seeds_file: Path | None = None,
) -> Request:
    """A term with labels or seeds needn't be listed too. Given mentions decide the terms by themselves."""
    if not all(name.strip() for name in names):
        raise InputError("--term is empty")
    listed = {name.strip(): Term(name.strip()) for name in names}
    listed |= {term.name: term for term in (read_terms(terms_file) if terms_file else [])}
    labels = {
        Span(*(row[column] for column in Span._fields)): Label(row["sense"], row["row"])
        for row in (read_labels(labels_file).to_pylist() if labels_file else [])
    }
    if labels_file and not labels:
        raise InputError(f"{labels_file}: no row has a sense filled in")
    seeds = defaultdict(list)
    for row in read_seeds(seeds_file).to_pylist() if seeds_file else []:
        seeds[row["term"]].append(Seed(row["sense"], row["text"], row["concept"]))
    mentions = read_mentions(mentions_file) if mentions_file else None
    wanted = listed.keys() if mentions is None else set(mentions["term"].unique().to_pylist())
    wanted = wanted | seeds.keys() | {span.term for span in labels}
    files = {"terms": terms_file, "mentions": mentions_file, "labels": labels_file, "seeds": seeds_file}
    return Request(
        [listed.get(name, Term(name)) for name in sorted(wanted)],
        mentions,
        labels,
        dict(seeds),
        {option: str(path) for option, path in files.items() if path},
        bool(terms_file or names or mentions_file),
    )


def name_rows(rows: Sequence[int]) -> str:
    """Rows of a user's file, for a message."""
    shown = ", ".join(map(str, sorted(rows)[:10]))
    return (
        f"line {shown}"
        if len(rows) == 1
        else f"lines {shown}" + f" and {len(rows) - 10} more" * (len(rows) > 10)
    )
