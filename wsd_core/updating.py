"""When a change to the corpus makes earlier work out of date."""

STATISTICS_GROWTH = 2  # Word statistics are learnt again when the corpus has grown or shrunk this many times.
LABEL_REACH = 100  # characters on each side of a mention that its label depends on


def statistics_hold(documents_then: int, documents_now: int) -> bool:
    low, high = sorted((documents_then, documents_now))
    return high < STATISTICS_GROWTH * low


def model_holds(mentions_then: int, mentions_now: int, growth: float) -> bool:
    """`growth` is the share by which a term's mentions may grow or shrink after its fit."""
    if not mentions_now:
        return not mentions_then
    return abs(mentions_now - mentions_then) <= growth * mentions_then


def label_holds(text_then: str, text_now: str, start: int, end: int) -> bool:
    """Has a revision left the labelled mention where it was, among the same words?"""
    around = slice(max(start - LABEL_REACH, 0), end + LABEL_REACH)
    return text_now[around] == text_then[around]
