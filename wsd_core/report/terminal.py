"""The report's content for a terminal. Text from the corpus is never read as markup or as control codes."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from wsd_core.report.files import Entry, Report

COLOURS = ["blue", "yellow", "green", "magenta", "cyan", "red"]
BLOCKS = "▁▂▃▄▅▆▇█"
MAP_WIDTH, MAP_HEIGHT = 60, 11


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _colour(sense: int) -> str:
    return COLOURS[sense] if sense < len(COLOURS) else "default"


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def _facts(*facts: str | None, accuracy: float | None) -> Text:
    estimate = None if accuracy is None else f"estimated accuracy {accuracy:.0%}"
    return _text(", ".join(filter(None, [*facts, estimate])))


def _indented(line: RenderableType) -> Padding:
    return Padding(line, (0, 0, 0, 3), expand=False)


def _quotes(quotes: Sequence[dict[str, Any]], senses: Sequence[int]) -> Padding:
    table = Table.grid(Column(style="dim", overflow="fold"), Column(overflow="fold"), padding=(0, 2))
    for quote, sense in zip(quotes, senses, strict=True):
        before, form, after = quote["parts"]
        line = _text(before) + _text(f"[{form}]" * bool(form), f"bold {_colour(sense)}") + _text(after)
        doubt = f"\nsense {sense + 1}, {quote['confidence']:.2f}" if "confidence" in quote else ""
        table.add_row(_text(quote["doc_id"]) + doubt, line)
    return _indented(table)


def _sense(at: int, sense: dict[str, Any], examples: int) -> Iterator[RenderableType]:
    yield Text("\n") + _text(f"{at + 1}. {sense['sense']}  {sense['share']:.0%}", f"bold {_colour(at)}")
    size = f"{_count(sense['mentions'], 'mention')} in {_count(sense['documents'], 'document')}"
    size += " (few: treat with care)" * sense["unreliable"]
    yield _indented(_facts(sense["sense_id"], size, sense["concept"], accuracy=sense["estimated_accuracy"]))
    if sense["long_forms"]:
        yield _indented(_text(f"Defined as: {'; '.join(sense['long_forms'])}"))
    if sense["keywords"]:
        yield _indented(_text(f"Keywords: {', '.join(sense['keywords'])}"))
    if quotes := sense["examples"][:examples]:
        yield _quotes(quotes, [at] * len(quotes))


def _years(years: list[int], mentions: list[list[int]]) -> Iterator[RenderableType]:
    yield Text(f"\nShares by year, {years[0]} to {years[-1]}", "bold")
    totals = list(map(sum, zip(*mentions, strict=True)))
    for at, row in enumerate(mentions[:9]):
        shares = (
            BLOCKS[(len(BLOCKS) * n - 1) // total] if n else "·" if total else " "
            for n, total in zip(row, totals, strict=True)
        )
        yield _indented(Text(f"{at + 1} {''.join(shares)}", _colour(at)))


def _map(points: dict[str, list[int]]) -> Iterator[RenderableType]:
    """A cell holds the number of its document's sense."""
    is_tree = "parent" in points
    yield Text("\nTree (─ backbone, ┃ cut)" if is_tree else "\nMap by topic", "bold")
    places = zip(points["y"], points["x"], strict=True)
    cells = [(y * MAP_HEIGHT // 1000, x * MAP_WIDTH // 1000) for y, x in places]
    grid = [[(" ", "")] * MAP_WIDTH for _ in range(MAP_HEIGHT)]
    if is_tree:
        (row, left), (_, right) = cells[points["backbone"][0]], cells[points["backbone"][-1]]
        grid[row][left:right] = [("─", "")] * (right - left)
    for (row, column), sense in zip(cells, points["sense"], strict=True):
        grid[row][column] = str(sense + 1) if sense < 9 else "+", _colour(sense)
    for cut in points.get("cuts", []):
        (row, column), (_, other) = cells[cut], cells[points["parent"][cut]]
        grid[row][(column + other) // 2] = "┃", "bold red"
    yield from (_indented(Text.assemble(*line, no_wrap=True)) for line in grid)


def show_term(entry: Entry, examples: int) -> Iterator[RenderableType]:
    sizes = _count(entry["mentions"], "mention"), _count(len(entry["senses"]), "sense")
    facts = _facts(*sizes, f"method {entry['method']}", accuracy=entry["accuracy"])
    yield Text.assemble(_text(entry["term"], "bold"), ": ", facts)
    yield from (_text(note, "italic") for note in entry["notes"])
    for at, sense in enumerate(entry["senses"]):
        yield from _sense(at, sense, examples)
    if len(entry["senses"]) > 1:
        yield from _years(**entry["years"]) if entry["years"] else ()
        yield from _map(entry["map"]) if entry["map"] else ()
    if entry["doubts"]:
        yield Text("\nLeast certain mentions of the fitted sample", "bold")
        yield _quotes(entry["doubts"], [doubt["sense"] for doubt in entry["doubts"]])


def index_lines(report: Report) -> Iterator[str]:
    """A line for each term, commonest first."""
    for term, mentions, senses in report.index:
        shares = "; ".join(f"{name} {share:.0%}" for name, share in senses[:4])
        yield printable(f"{term:<10} {mentions:>10,}  {shares}" + "; …" * (len(senses) > 4))
