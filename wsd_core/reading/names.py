"""Terms and sense names as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable


def tidy(name: str) -> str:
    """The name with single plain spaces, composed accents and no invisible characters."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", name))
    return " ".join(name.split())


def usual_spellings(senses: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """For each (term, sense), the commonest of that term's sense names that differ only in letter case."""
    usual: dict[tuple[str, str], str] = {}
    return {
        (term, sense): usual.setdefault((term, sense.casefold()), sense)
        for (term, sense), _ in Counter(senses).most_common()
    }
