"""How plausible it is, from their words alone, that two long forms name one thing.

`long_forms.py` merges what is certain. What passes here still needs contexts that agree.
"""

from functools import lru_cache

from wsd_core.definitions.spelling import CACHE_SIZE, plain_words, stem
from wsd_core.text.word_lists import STOP_WORDS

# Head nouns that authors swap freely.
_ALIKE = """
    cancer carcinoma adenocarcinoma tumor neoplasm | disease disorder syndrome illness dementia
    therapy treatment | test testing assay task | scale score index inventory questionnaire
    ratio rate | heart cardiac | kidney renal | lung pulmonary | liver hepatic | stomach gastric
    spectrometry spectroscopy | enzyme protein | blocker antagonist inhibitor
"""
_HEADS = {
    stem(word): stem(group.split()[0])
    for group in _ALIKE.strip().replace("\n", "|").split("|")
    for word in group.split()
}
_OPPOSED = ("hyper", "hypo", "intra", "inter", "extra", "micro", "macro", "trans", "anti", "poly")


@lru_cache(CACHE_SIZE)
def _content(long_form: str) -> tuple[str, ...]:
    stems = (stem(word) for word in plain_words(long_form) if word not in STOP_WORDS)
    return tuple(_HEADS.get(word, word) for word in stems)


def _partners(word: str, other: str, letters: int) -> bool:
    """The same word, the head of a compound ("radiotherapy"), or two that start alike past any prefix."""
    shorter, longer = sorted((word, other), key=len)
    if word == other or (len(shorter) >= 5 and longer.endswith(shorter)):
        return True
    shared = letters + next((len(prefix) for prefix in _OPPOSED if word.startswith(prefix)), 0)
    return len(shorter) >= shared and word[:shared] == other[:shared]


@lru_cache(CACHE_SIZE)
def word_agreement(one: str, other: str) -> float:
    """The share of one long form's content words that have a partner in the other, whichever is higher."""
    first, second = _content(one), _content(other)
    if not any(_partners(a, b, letters=6) for a in first for b in second):
        return 0.0  # A short start alone is chance: "methionine", "methotrexate".
    partnered = [[_partners(a, b, letters=4) for b in second] for a in first]
    return max(
        sum(map(any, partnered)) / len(first), sum(map(any, zip(*partnered, strict=True))) / len(second)
    )


def synonym_odds(one: str, other: str) -> float:
    """Log odds to add to those from the contexts.

    A long shared first word speaks for one sense. One head with two modifiers ("prostate cancer",
    "pancreatic cancer") speaks against it. With no word in common, contexts alone rarely suffice.
    """
    agreement = word_agreement(one, other)
    if agreement == 1:
        return 3
    if agreement > 0 and len(first := _content(one)[0]) >= 10 and first == _content(other)[0]:
        return -1
    return -3 if agreement > 0.6 else -9
