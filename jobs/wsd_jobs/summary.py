"""The closing summary of a run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

TERMS_SHOWN, SENSES_SHOWN, NAMES_SHOWN = 10, 5, 8


class Outcome(NamedTuple):
    out: str
    record: dict[str, Any]  # as in run.json
    senses: list[dict[str, Any]]
    written: bool = True  # or else it is the last run's, since nothing was new


def plain(text: str) -> Text:
    """Corpus text for a terminal: no markup, and no control characters."""
    return Text("".join(character if character.isprintable() else " " for character in text))


def _senses(rows: list[dict[str, Any]]) -> Table:
    """The terms with the most mentions outside their commonest sense."""
    table = Table("term", "sense", "mentions", "share", "keywords", box=None, pad_edge=False)
    table.columns[2].justify = table.columns[3].justify = "right"
    by_term: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        by_term.setdefault(row["term"], []).append(row)
    ambiguity = Counter({term: sum(row["mentions"] for row in own[1:]) for term, own in by_term.items()})
    for term in sorted(term for term, _ in ambiguity.most_common(TERMS_SHOWN)):
        for at, row in enumerate(by_term[term][:SENSES_SHOWN]):
            counts = f"{row['mentions']:,}", f"{row['share']:.0%}"
            name = row["sense"] + " *" * row["unreliable"]
            table.add_row(
                plain("" if at else term), plain(name), *counts, plain(", ".join(row["keywords"][:4]))
            )
        if (more := len(by_term[term]) - SENSES_SHOWN) > 0:
            table.add_row("", f"and {more} more")
    return table


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + f" and {len(names) - NAMES_SHOWN:,} more" * (
        len(names) > NAMES_SHOWN
    )


def _remarks(record: dict[str, Any]) -> list[str]:
    counts = record["counts"]
    remarks = {
        "Records that gave no document": [f"{n:,} {why}" for why, n in counts["skipped_records"].items()],
        "Not read": [f"{path} ({why})" for path, why in record["passed_over"].items() if why != "hidden"],
        "Missing from NLM's numbering": record["gaps"],
        "No mentions": record["terms_without_mentions"],
        "Notes": [f"{term}: {note}" for term, notes in record["notes"].items() for note in notes],
    }
    lines = [f"{heading}: {_some(items)}" for heading, items in remarks.items() if items]
    if counts["mentions_without_model"]:
        lines.append(
            f"{counts['mentions_without_model']:,} mentions have no sense: their terms have no model."
        )
    if outlived := counts.get("labels_outlived"):
        lines.append(f"{outlived:,} labels trained with their stored text: it was revised or deleted since.")
    return lines


def show(outcome: Outcome) -> None:
    console, counts = Console(highlight=False), outcome.record["counts"]
    if not console.is_terminal:
        console.width = 160
    if rows := outcome.senses:
        console.print(_senses(rows))
    if any(row["unreliable"] for row in rows):
        console.print("* in under 30 documents, so less reliable")
    totals = ", ".join(f"{name}: {counts[name]:,}" for name in ("documents", "terms", "senses", "mentions"))
    done = f"Wrote {outcome.out} in {outcome.record['seconds']['total']:.0f} s ({totals})"
    if not outcome.written:
        done = f"Nothing new: {outcome.out} is up to date ({totals})"
    for line in (*_remarks(outcome.record), done):
        console.print(plain(line), soft_wrap=True)
