"""Text folded to one ASCII byte a code point, so that the rules see plain letters and true offsets."""

import unicodedata
from functools import cache

import numpy as np
from numba.extending import register_jitable

SPACE, NEWLINE, HYPHEN, APOSTROPHE, QUOTE, COMMA, STOP, COLON, SEMICOLON, EQUALS, SLASH = b" \n-'\",.:;=/"
OTHER = ord("*")
TABLE_SIZE = 0x2300  # past the punctuation and the mathematical signs
_PLAIN = dict(zip("\t\r\u2029‘’′´“”−[]{}ßøØłŁ", " \n\n''''\"\"-()()boOlL", strict=True))
OPEN, CLOSE = b"()"

# Plain Python when called from Python, and compiled into `mining._scan`. Numba's cache watches that file
# alone, so a change to a rule needs a change there too. No rule allocates, which lets reference counts go.
compiled = register_jitable(_nrt=False)


def greek_name(character: str) -> str:
    """`alpha` for α and Α; empty for any other script."""
    name = unicodedata.name(character, "")
    return name.split()[-1].lower().replace("lamda", "lambda") if name.startswith("GREEK") else ""


def _fold_character(character: str) -> int:
    if character in _PLAIN:
        return ord(_PLAIN[character])
    if unicodedata.category(character) == "Pd":
        return HYPHEN
    if unicodedata.category(character) == "Mn":
        return ord("q")  # a combining accent must not end its word
    base = unicodedata.normalize("NFKD", character)[0]
    if base.isalpha() and not base.isascii():
        initial = greek_name(base)[:1] or "q"
        return ord(initial.upper() if base.isupper() else initial)
    return ord(base) if base.isascii() and character != "™" else OTHER


@cache
def fold_table() -> np.ndarray:
    """Accents go, a Greek letter becomes its name's initial, and dashes, spaces and brackets are unified."""
    return np.array([_fold_character(chr(point)) for point in range(TABLE_SIZE)], np.uint8)


@compiled
def _are_plain(eight: np.uint64) -> bool:
    """Whether these bytes are all printable ASCII other than brackets, which fold to themselves."""
    ones, highs = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
    # Subtraction sets the high bit of a byte that is too small: below a space, or zero after a match.
    round_ = (eight | ones) ^ ones * np.uint64(0x29)
    cased = eight | ones * np.uint64(0x20)
    opening, closing = cased ^ ones * np.uint64(0x7B), cased ^ ones * np.uint64(0x7D)
    return (
        not (eight | eight - ones * np.uint64(0x20) | round_ - ones | opening - ones | closing - ones) & highs
    )


@compiled
def fold(utf8: np.ndarray, table: np.ndarray, text: np.ndarray, marks: np.ndarray) -> tuple[int, int]:
    """Writes the folded code points to `text`, and the places of brackets and newlines to `marks`.

    Returns how many there are of each.
    """
    size = at = n_marks = 0
    while at < len(utf8):
        while at + 8 <= len(utf8):
            eight = np.uint64(0)
            for step in range(8):
                eight |= np.uint64(utf8[np.uint64(at + step)]) << np.uint64(8 * step)
            if not _are_plain(eight):
                break
            for step in range(8):
                text[np.uint64(size + step)] = eight >> np.uint64(8 * step)
            at, size = at + 8, size + 8
        stop = min(at + 8, len(utf8))
        while at < stop:
            point = np.int64(utf8[np.uint64(at)])
            at += 1
            if point >= 0x80:
                extra = 1 + (point >= 0xE0) + (point >= 0xF0)
                point &= 0x3F >> extra
                for _ in range(extra):
                    point = point << 6 | np.int64(utf8[at]) & 0x3F
                    at += 1
                if point >= TABLE_SIZE:
                    point = np.int64(OTHER)
            byte = table[np.uint64(point)]
            text[np.uint64(size)], marks[np.uint64(n_marks)] = byte, size
            n_marks += (byte == OPEN) | (byte == CLOSE) | (byte == NEWLINE)
            size += 1
    return size, n_marks


@compiled
def is_upper(byte: int) -> bool:
    return (byte >= 65) & (byte <= 90)


@compiled
def is_lower(byte: int) -> bool:
    return (byte >= 97) & (byte <= 122)


@compiled
def is_digit(byte: int) -> bool:
    return (byte >= 48) & (byte <= 57)


@compiled
def is_alphanumeric(byte: int) -> bool:
    return is_lower(byte) | is_upper(byte) | is_digit(byte)


def word_codes(words: str) -> tuple[int, ...]:
    """The codes that `word_code` gives to some lower-case words."""
    return tuple(int.from_bytes(word.encode()) for word in words.split())


@compiled
def word_code(text: np.ndarray, start: int, end: int) -> int:
    """A word of up to eight letters as one integer, whatever its case; 0 for a longer one."""
    code = np.int64(0)
    if end - start <= 8:
        for at in range(start, end):
            code = code << 8 | np.int64(text[at]) | 32
    return int(code)
