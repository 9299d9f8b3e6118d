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
    stem(word): stem(group.split()[0]) for group in _ALIKE.strip().replace("\n", "|").split("|") for word in group.split()
}
_OPPOSED = ("hyper", "hypo", "intra", "inter", "extra", "micro", "macro", "trans", "anti", "poly")


@lru_cache(CACHE_SIZE)
def _content(long_form: str) -> tuple[str, ...]:
    stems = (stem(word) for word in plain_words(long_form) if word not in STOP_WORDS)
    return tuple(_HEADS.get(word, word) for word in stems)


def _partners(word: str, other: str) -> bool:
    """The same word, one inside a compound ("radiotherapy"), or two that start alike past any prefix."""
    if word == other or (min(len(word), len(other)) >= 4 and (word in other or other in word)):
        return True
    shared = 4 + next((len(prefix) for prefix in _OPPOSED if word.startswith(prefix)), 0)
    return len(word) >= shared and word[:shared] == other[:shared]


def word_agreement(one: str, other: str) -> float:
    """The share of one long form's content words that have a partner in the other, whichever is higher."""
    first, second = _content(one), _content(other)
    partnered = [[_partners(a, b) for b in second] for a in first]
    if not first or not second:
        return 0.0
    return max(sum(map(any, partnered)) / len(first), sum(map(any, zip(*partnered, strict=True))) / len(second))
