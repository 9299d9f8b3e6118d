"""What each character is to the tokenizer, and what it folds to."""

import unicodedata
from functools import cache

import numpy as np

# Bits of a character's class. A token's shape is the union of its characters' bits and the last two.
WORD, UPPER, LOWER, DIGIT, LETTER, INNER_UPPER, GLUED, NEW_LINE = (1 << bit for bit in range(8))
SYMBOL, SPACE = 0, GLUED

HYPHENS = "\u00ad\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d"
LOOKALIKES = {**dict.fromkeys(HYPHENS, "-"), "\u2019": "'", "\u2032": "'", "\u00b5": "\u03bc"}


def _character_class(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "L":
        return WORD | LETTER | UPPER * character.isupper() | LOWER * character.islower()
    if category[0] == "N":
        return WORD | DIGIT
    if category[0] == "M":
        return WORD
    if character in "\n\r\u2028\u2029":
        return SPACE | NEW_LINE
    return SPACE if category[0] in "ZC" and character not in HYPHENS else SYMBOL


@cache
def character_tables() -> tuple[np.ndarray, np.ndarray]:
    """The class and the folded code point of every character up to U+FFFF."""
    characters = list(map(chr, range(0x10000)))
    classes = np.array([_character_class(c) for c in characters], np.uint8)
    folded = np.array([ord(LOOKALIKES.get(c, c).lower()[0]) for c in characters], np.uint16)
    return classes, folded
