"""The cheapest way to spell a short form from the words that end at a given place.

A word's initial is free and everything else has a price, so that initials win over letters inside a word.
`text` is folded (see `characters`), and has newlines before its start and after its end.
`byte | 32` is a letter's lower case, and leaves a digit as it is.
"""

import numpy as np

from wsd_core.definitions.characters import (
    APOSTROPHE,
    CLOSE,
    COLON,
    COMMA,
    EQUALS,
    HYPHEN,
    NEWLINE,
    OPEN,
    SEMICOLON,
    SLASH,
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

MAX_LETTERS = 14
MAX_LONG = 200
NEVER = 1000
PLURAL, EXCLAMATION, QUESTION, ZERO = b"s!?0"

INNER_LETTER = 4
INNER_CAPITAL = 1
HEADLESS_WORD = 10  # gives inner letters but not its initial
SKIPPED_WORD = 8
SKIPPED_LAST_WORD = 10
SKIPPED_SMALL_WORD = 4
CROSSED_COMMA = 4
CROSSED_VERB = 16
MISSING_LETTER = 17
MISSING_DIGIT = 9

LINK_CODES = np.array(word_codes("of and the for in to on a an with by or at from via plus"))
VERB_CODES = np.array(
    word_codes(
        "is are was were be been has have had that which who we this these those than but as using used "
        "called termed named between during after when while whereas their its both either such into"
    )
)
GREEK_CODES = np.array(word_codes("alpha beta gamma delta epsilon kappa lambda sigma omega theta zeta"))
SAINT, NON, TYPE, IN, OE = word_codes("st non type in oe")
NUMBER_CODES = np.array(word_codes("zero one two three four five six seven eight nine"))


@compiled
def is_among(code: int, codes: np.ndarray) -> bool:
    found = False
    for index in range(len(codes)):
        found |= codes[index] == code
    return found


@compiled
def word_start(text: np.ndarray, end: int) -> int:
    """Where the run of letters, or of digits, that ends at `end` starts."""
    start = end - 1
    digits = is_digit(text[start])
    while end - start < MAX_LONG and is_alphanumeric(text[start - 1]) and is_digit(text[start - 1]) == digits:
        start -= 1
    return start


@compiled
def read_letters(text: np.ndarray, start: int, end: int, letters: np.ndarray) -> int:
    """Writes a short form's letters and digits, last first, and counts them; `alpha` is one letter."""
    count = 0
    if end - start > 2 and text[end - 1] == PLURAL and not is_lower(text[end - 2]):
        end -= 1
    while end > start and count <= MAX_LETTERS:
        if is_lower(text[end - 1]):
            run = end - 1
            while run > start and is_lower(text[run - 1]):
                run -= 1
            if end - run > 3 and is_among(word_code(text, run, end), GREEK_CODES):
                end = run + 1
        end -= 1
        if is_alphanumeric(text[end]):
            letters[count] = text[end] | 32
            count += 1
    return count


@compiled
def _gap_cost(text: np.ndarray, at: int) -> int:
    """The price of running over the character at `at`, which is part of no word."""
    byte = text[at]
    if byte in (NEWLINE, EQUALS):
        return NEVER
    if text[at + 1] != SPACE:
        return 0
    if byte == STOP and is_alphanumeric(text[at - 1]):
        start = word_start(text, at)
        shortened = at - start <= 3 and is_lower(text[at + 2])  # E. coli
        return 0 if shortened or word_code(text, start, at) == SAINT else NEVER
    if byte in (STOP, COLON, SEMICOLON, EXCLAMATION, QUESTION):
        return NEVER
    return CROSSED_COMMA if byte in (COMMA, CLOSE) else 0


@compiled
def _take_word(
    text: np.ndarray, start: int, end: int, letters: np.ndarray, count: int, costs: np.ndarray
) -> None:
    """Fills row 1 with the costs if the word gives inner letters only, and row 2 if it gives its initial."""
    for done in range(count + 1):
        costs[1, done] = costs[2, done] = NEVER
    code = word_code(text, start, end)
    for done in range(count):
        if is_digit(letters[done]) and code == NUMBER_CODES[letters[done] - ZERO]:
            costs[2, done + 1] = costs[0, done]
    initial = start + (word_code(text, start, start + 2) == OE)  # oestrogen receptor (ER)
    for at in range(end - 1, start - 1, -1):
        for done in range(count - 1, -1, -1):
            if letters[done] == text[at] | 32:
                cost = min(costs[0, done], costs[1, done])
                if at > initial:
                    marked = not is_lower(text[at]) or (
                        done + 1 < count and letters[done + 1] == text[at - 1] | 32
                    )
                    cost += INNER_CAPITAL if marked else INNER_LETTER
                row = 1 if at > initial else 2
                costs[row, done + 1] = min(costs[row, done + 1], cost)


@compiled
def _with_prefix(text: np.ndarray, start: int, floor: int) -> int:
    """Takes in what a chemical name has before its first word, as in `2,4-dinitrophenol`."""
    while start - 1 > floor:
        end = start - (text[start - 1] in (HYPHEN, COMMA, SLASH))
        end -= text[end - 1] == APOSTROPHE
        if not is_alphanumeric(text[end - 1]):
            break
        before = word_start(text, end)
        locant = is_digit(text[before]) and not is_alphanumeric(text[before - 1]) and text[before - 1] != STOP
        code = word_code(text, before, end)
        prefix = end == start or end - before == 1 or code == NON or is_among(code, GREEK_CODES)
        twin = text[before] | 32 == text[start] | 32  # apurinic/apyrimidinic
        if not (twin or ((locant or prefix) and text[start - 1] != SLASH)):
            break
        start = before
    return start


@compiled
def align(text: np.ndarray, end: int, letters: np.ndarray, count: int, limit: int, costs: np.ndarray) -> int:
    """Where the best long form that ends at `end` starts, or -1 if each costs more than `limit`.

    `costs[0, n]` is the cheapest way to get the last `n` letters from the words read so far.
    """
    for done in range(count + 1):
        costs[0, done] = NEVER if done else 0
    best, at, depth, toll, cheapest = -1, end, 0, 0, 0
    while end - at < MAX_LONG and depth >= 0 and cheapest + toll <= limit:
        if not is_alphanumeric(text[at - 1]):
            at -= 1
            depth += int(text[at] == CLOSE) - int(text[at] == OPEN)
            toll += _gap_cost(text, at)
            continue
        start = word_start(text, at)
        code = 0 if is_upper(text[at - 1]) else word_code(text, start, at)
        link, verb = is_among(code, LINK_CODES), is_among(code, VERB_CODES)
        if verb or (link and at == end and at - start > 1):
            toll += CROSSED_VERB
        for done in range(count - 1):
            missing = MISSING_DIGIT if is_digit(letters[done]) else MISSING_LETTER
            costs[0, done + 1] = min(costs[0, done + 1], costs[0, done] + missing)
        _take_word(text, start, at, letters, count, costs)
        total = costs[2, count] + toll
        weak = (link or (at - start == 1 and is_lower(text[start]))) and text[at] == SPACE
        if total <= limit and depth == 0 and (not weak or (total == 0 and (count > 2 or code == IN))):
            best, limit = start, total - 1
        small = link or code == TYPE or depth > 0 or at - start == 1 or is_digit(text[start])
        cheapest = NEVER
        for done in range(count):
            skip = SKIPPED_SMALL_WORD if small else SKIPPED_WORD if done else SKIPPED_LAST_WORD
            costs[0, done] = min(costs[0, done] + skip, min(costs[1, done] + HEADLESS_WORD, costs[2, done]))
            cheapest = min(cheapest, costs[0, done])
        at = start
    return _with_prefix(text, best, end - MAX_LONG) if best >= 0 else -1


@compiled
def align_any_order(text: np.ndarray, end: int, letters: np.ndarray, count: int) -> int:
    """Where the last words start if their initials are the letters in another order: tidal volume (VT)."""
    used, at = 0, end + 1
    for _ in range(count):
        if not is_lower(text[at - 2]) or (at <= end and text[at - 1] not in (SPACE, HYPHEN, SLASH)):
            return -1
        start, index = word_start(text, at - 1), 0
        while index < count and (used >> index & 1 or letters[index] != text[start] | 32):
            index += 1
        code = word_code(text, start, at - 1)
        if index == count or is_among(code, LINK_CODES) or is_among(code, VERB_CODES):
            return -1
        used, at = used | 1 << index, start
    return at
