"""Terms as people type them on the command line."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from wsd_core.errors import InputError
from wsd_core.reading.names import tidy


def terms_like(typed: str, terms: Collection[str]) -> list[str]:
    """The term itself, or else those that differ from it only in letter case."""
    if (typed := tidy(typed)) in terms:
        return [typed]
    return sorted(term for term in terms if term.casefold() == typed.casefold())


def find_term(run: Path, typed: str, terms: Collection[str]) -> str:
    if len(found := terms_like(typed, terms)) == 1:
        return found[0]
    close = " or ".join(map(repr, found or get_close_matches(typed, list(terms))))
    hint = f"did you mean {close}?" if close else f"`wsd show {run}` lists the terms"
    raise InputError(f"{run}: has no senses of {typed!r}; {hint}")
