"""The ways in which a pair of brackets defines a short form, on folded text (see `characters`)."""

import numpy as np

from wsd_core.definitions.alignment import (
    MAX_LETTERS,
    MAX_LONG,
    align,
    align_any_order,
    is_among,
    read_letters,
)
from wsd_core.definitions.characters import (
    APOSTROPHE,
    CLOSE,
    COLON,
    COMMA,
    EQUALS,
    HYPHEN,
    NEWLINE,
    OPEN,
    OTHER,
    QUOTE,
    SEMICOLON,
    SPACE,
    STOP,
    compiled,
    is_alphanumeric,
    is_digit,
    is_lower,
    is_upper,
    word_code,
    word_codes,
)

MAX_SHORT = 24
LESS, GREATER = b"<>"
ASIDES = np.array(word_codes("i.e. e.g. i.e e.g"))
NUMERALS = np.array(word_codes("i ii iii vii viii"))
BASE_LIMIT = 2
LIMIT_PER_LETTER = 6
WEAK_LIMIT = 12  # for a short form with no capital, or a single letter with digits


@compiled
def _item_end(text: np.ndarray, start: int, close: int) -> int:
    """The end of the item that starts at `start`, in a bracket such as `(OR, 1.8; n = 12)`."""
    depth = 0
    for at in range(start, min(close, start + MAX_LONG)):
        byte = text[at]
        depth += int(byte == OPEN) - int(byte == CLOSE)
        if depth == 0 and (
            byte in (SEMICOLON, EQUALS, LESS, GREATER) or (byte in (COMMA, COLON) and text[at + 1] == SPACE)
        ):
            return at
        if depth == 0 and ((byte == SPACE and _is_decimal(text, at + 1)) or (byte == OTHER and at > start)):
            return at
    return min(close, start + MAX_LONG)


@compiled
def _is_decimal(text: np.ndarray, at: int) -> bool:
    while is_digit(text[at]):
        at += 1
    return text[at] == STOP and is_digit(text[at + 1])


@compiled
def _trim(text: np.ndarray, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start] in (SPACE, QUOTE, APOSTROPHE):
        start += 1
    while start < end and text[end - 1] in (SPACE, QUOTE, APOSTROPHE):
        end -= 1
    return start, end


@compiled
def _cost_limit(text: np.ndarray, start: int, end: int, count: int, usual: bool) -> int:
    """The most that a long form may cost: less when the short form could be an ordinary word or a label.

    `usual` is the order "long form (short form)", which needs the least evidence.
    """
    capitals = lower = spaces = 0
    for at in range(start, end):
        capitals += is_upper(text[at])
        lower += is_lower(text[at])
        spaces += text[at] == SPACE
    if capitals + lower == 0 or spaces > 2 or count > MAX_LETTERS:
        return -1
    code = word_code(text, start, end)
    if is_among(code, NUMERALS):
        return 0 if capitals > 1 else -1
    if count == 1:
        return 0 if usual and capitals else -1
    if capitals == 0:
        return WEAK_LIMIT if usual and spaces == 0 and not is_among(code, ASIDES) else -1
    if capitals + lower == 1:
        return WEAK_LIMIT if usual else 0
    if not usual and capitals == 1 and lower > 4:
        return -1
    return BASE_LIMIT + LIMIT_PER_LETTER * min(count, 5)


@compiled
def _long_start(
    text: np.ndarray, start: int, end: int, long_end: int, usual: bool, letters: np.ndarray, costs: np.ndarray
) -> int:
    """The start of a long form for `text[start:end]` that ends at `long_end`, or -1."""
    if not 0 < end - start <= MAX_SHORT:
        return -1
    count = read_letters(text, start, end, letters)
    limit = _cost_limit(text, start, end, count, usual)
    long_start = align(text, long_end, letters, count, limit, costs) if limit >= 0 else -1
    if long_start < 0 and limit > WEAK_LIMIT and usual:
        long_start = align_any_order(text, long_end, letters, count)
    if (
        long_start < 0
        or long_end - long_start < end - start + 2
        or _repeats(text, start, end, long_start, long_end)
    ):
        return -1
    return long_start


@compiled
def _repeats(text: np.ndarray, start: int, end: int, long_start: int, long_end: int) -> bool:
    """Whether the short form is itself a word of the long form."""
    size = end - start
    for at in range(long_start, long_end - size + 1):
        same = 0
        while same < size and text[at + same] == text[start + same]:
            same += 1
        if same == size and not is_alphanumeric(text[at - 1]) and not is_alphanumeric(text[at + size]):
            return True
    return False


@compiled
def _token_start(text: np.ndarray, end: int) -> int:
    start = end
    while end - start <= MAX_SHORT and (is_alphanumeric(text[start - 1]) or text[start - 1] == HYPHEN):
        start -= 1
    return start


@compiled
def read_bracket(
    text: np.ndarray, opening: int, close: int, letters: np.ndarray, costs: np.ndarray
) -> tuple[int, int, int, int, int]:
    """The spans of the short and long form, and whether a number follows; -1 first for no definition."""
    _, before = _trim(text, max(opening - 8, 0), opening)
    split = _item_end(text, opening + 1, close)
    first, first_end = _trim(text, opening + 1, split)
    rest = min(split + 1, close)
    second, second_end = _trim(text, rest, _item_end(text, rest, close))
    number = second < close and not (is_lower(text[second]) or is_upper(text[second]))
    spaced = before < opening

    if (spaced or (first_end - first > 1 and (is_upper(text[first]) or is_upper(text[first + 1])))) and text[
        before - 1
    ] not in (
        COMMA,
        NEWLINE,
    ):
        start = _long_start(
            text, first, first_end, before, not number or first_end - first > 1, letters, costs
        )
        if start >= 0:
            return first, first_end, start, before, int(number)
    for order in range(3):
        if order == 0:  # HRV (heart rate variability)
            short, short_end, long, long_end = _token_start(text, before), before, first, first_end
        elif order == 1:  # (heart rate variability, HRV)
            short, short_end, long, long_end = second, second_end, first, first_end
        else:  # (HRV, heart rate variability)
            short, short_end, long, long_end = first, first_end, second, second_end
        if spaced and long_end - long > 4 and (order != 1 or second_end == close):
            start = _long_start(text, short, short_end, long_end, False, letters, costs)
            if long <= start <= long + 4:
                return short, short_end, start, long_end, 0
    return -1, 0, 0, 0, 0
