"""The order in which input files apply, from their names alone."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from wsd_core.errors import InputError


def order_files(names: Sequence[str]) -> list[str]:
    """NLM's files by number, then all others by name. A later file's events override an earlier one's."""
    years = {found[0]: name for name in sorted(names) if (found := _year_and_number(name))}
    if len(years) > 1:
        raise InputError(
            f"{years[min(years)]} and {years[max(years)]} belong to different baseline years; "
            "each year replaces the last, so give the files of one year only"
        )
    return sorted(names, key=_rank)


def numbering_gaps(names: Sequence[str]) -> list[str]:
    """The NLM files missing between those given, as `pubmed26n0003` or `pubmed26n0005 to pubmed26n0009`."""
    numbered = sorted({found for name in names if (found := _year_and_number(name))})
    gaps = []
    for (year, before), (next_year, after) in pairwise(numbered):
        if year == next_year and after > before + 1:
            ends = sorted({before + 1, after - 1})
            gaps.append(" to ".join(f"pubmed{year}n{number:04d}" for number in ends))
    return gaps


def _year_and_number(name: str) -> tuple[str, int] | None:
    found = re.match(r"(?:pubmed|medline)(\d\d)n(\d{4,})", PurePosixPath(name).name, re.IGNORECASE)
    return (found[1], int(found[2])) if found else None


def _rank(name: str) -> tuple[bool, tuple[str, int], str, str]:
    numbered = _year_and_number(name)
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), PurePosixPath(name).name)
    return numbered is None, numbered or ("", 0), padded, name
