"""Which long forms of one short form name the same sense, judged from the strings alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache

from wsd_core.definitions.spelling import CACHE_SIZE, plain_words, stem, written_words

Words = frozenset[str]

_STOP_WORDS = frozenset(
    {"of", "the", "and", "or", "for", "in", "on", "to", "with", "by", "at", "from", "an", "type"}
)
_NEGATIONS = frozenset({"non", "not", "no", "ant", "without"})  # as stems
_MARKER = r"\d+|.|alph|beta|gamm|delt|kapp"  # as stems
# One changed letter in these makes another word, not a typo.
_CONTRASTS = r"m[ai]cro|^a[bd]d|in[fj]ec|uret[eh]|cyste?in|[aeio][nst]e$"
TYPO_RATIO = 10


@lru_cache(CACHE_SIZE)
def long_form_key(long_form: str) -> str:
    """Equal for variants in case, hyphens and spaces, number, possessive, spelling and Greek letters."""
    return re.sub("[ao]+e", "e", "".join(plain_words(long_form)))


def long_form_similarity(a: str, b: str) -> float:
    """The share of content words in common (Dice's coefficient), from 0 to 1."""
    if long_form_key(a) == long_form_key(b):
        return 1.0
    first, second = set(_stems(plain_words(a))), set(_stems(plain_words(b)))
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def group_long_forms(short_form: str, counts: Mapping[str, int]) -> list[list[str]]:
    """One list of long forms a sense: the commonest sense first, and in each the commonest form first."""
    forms = sorted(counts, key=lambda form: (-counts[form], form))
    corrected = _correct_typos(counts)
    stems = {form: _stems(corrected.get(word, word) for word in plain_words(form)) for form in forms}
    groups = _Groups(forms, counts)
    groups.join_equal((form, long_form_key(form)) for form in forms)
    # Without the linking o, "immunodeficiency" meets "immune deficiency".
    groups.join_equal(
        (form, re.sub("(?<=...[^aeiou])o(?=....)", "", "".join(stems[form]))) for form in forms if stems[form]
    )
    groups.join_equal((form, _bag(stems[form])) for form in forms if stems[form])
    for form, written_out in _inner_abbreviations(forms):
        groups.join(form, written_out)
    for form, host in _stray_words(short_form, groups.ranked(), stems):
        groups.join(form, host)
    return groups.ranked()


class _Groups:
    """Disjoint sets of long forms."""

    def __init__(self, forms: list[str], counts: Mapping[str, int]) -> None:
        self._parent = {form: form for form in forms}
        self._counts = counts

    def _root(self, form: str) -> str:
        while self._parent[form] != form:
            self._parent[form] = self._parent[self._parent[form]]
            form = self._parent[form]
        return form

    def join(self, form: str, other: str) -> None:
        self._parent[self._root(form)] = self._root(other)

    def join_equal(self, keyed: Iterable[tuple[str, Hashable]]) -> None:
        first: dict[Hashable, str] = {}
        for form, key in keyed:
            self.join(form, first.setdefault(key, form))

    def ranked(self) -> list[list[str]]:
        members = defaultdict(list)
        for form in self._parent:
            members[self._root(form)].append(form)
        return sorted(members.values(), key=lambda group: -sum(self._counts[form] for form in group))


def _stems(words: Iterable[str]) -> list[str]:
    return [stem(word) for word in words if word not in _STOP_WORDS]


def _bag(stems: list[str]) -> Hashable:
    """The words in any order, but for numbers, whose order tells one chemical from another."""
    return frozenset(stems), tuple(word for word in stems if word.isdigit())


def _correct_typos(counts: Mapping[str, int]) -> dict[str, str]:
    """Maps a word to a commoner one that is a single slip away."""
    frequency: Counter[str] = Counter()
    for form, count in counts.items():
        frequency.update(dict.fromkeys(plain_words(form), count))
    known: dict[str, list[str]] = defaultdict(list)
    corrected = {}
    for word in sorted(frequency, key=lambda word: (-frequency[word], word)):
        if len(word) < 6 or not word.isalpha():
            continue
        variants = [word] + [word[:at] + word[at + 1 :] for at in range(1, len(word))]
        near = (other for variant in variants for other in known.get(variant, ()))
        if match := next(
            (o for o in near if _is_typo(word, o, frequency[o] >= TYPO_RATIO * frequency[word])), None
        ):
            corrected[word] = match
        else:
            for variant in variants:
                known[variant].append(word)
    return corrected


def _is_typo(word: str, other: str, rare: bool) -> bool:
    """For two words that are equal once each has lost at most one letter."""
    marks, other_marks = re.findall(_CONTRASTS, word), re.findall(_CONTRASTS, other)
    if stem(word) == stem(other) or (marks != other_marks and len(marks) == len(other_marks)):
        return False
    if len(word) != len(other):
        return rare or len(word) >= 8
    changed = [at for at in range(len(word)) if word[at] != other[at]]
    swapped = changed[-1] == changed[0] + 1 and sorted(word) == sorted(other)
    return swapped or (len(changed) == 1 and (rare or len(word) >= 11))


def _inner_abbreviations(forms: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs `ambulatory BP monitoring` with the commonest form that has words spelling BP in that place."""
    by_context = defaultdict(list)
    for form in forms:
        words = plain_words(form)
        for start in range(len(words)):
            for end in range(start + 1, min(start + 5, len(words)) + 1):
                by_context[words[:start], words[end:], words[start][0]].append((form, words[start:end]))
    for form in forms:
        words = plain_words(form)
        for at, written in enumerate(written_words(form)):
            letters = written.removesuffix("s")
            if len(words) > 1 and 2 <= len(letters) <= 5 and letters[1:] != letters[1:].lower():
                candidates = by_context[words[:at], words[at + 1 :], words[at][0]]
                if full := next(
                    (other for other, part in candidates if _spells(part, letters.lower())), None
                ):
                    yield form, full


def _spells(words: tuple[str, ...], letters: str) -> bool:
    """Whether the words are much longer than the letters, hold them in order, and each give their initial."""
    initials = "".join(word[0] for word in words if word not in _STOP_WORDS)
    joined = "".join(words)
    return len(joined) > 2 * len(letters) and _in_order(letters, joined) and _in_order(initials, letters)


def _in_order(letters: str, text: str) -> bool:
    remaining = iter(text)
    return all(letter in remaining for letter in letters)


def _stray_words(
    short_form: str, groups: list[list[str]], stems: Mapping[str, list[str]]
) -> Iterator[tuple[str, str]]:
    """Pairs a group with a commoner one that has a word more or less.

    A group that has joined another takes in none, or a vague form would chain two senses together. Nor does
    a group take in two sets of markers, such as type 1 and type 2.
    """
    whole: dict[Words, int] = {}
    reduced: dict[Words, int] = {}
    markers: dict[int, Words] = {}
    for rank, group in enumerate(groups):
        bags = [frozenset(stems[form]) for form in group]
        cores = [core for form in group for core in _cores(short_form, stems[form])]
        hosts = [whole[core] for core, complete in cores if complete and core in whole]
        hosts += [reduced[bag] for bag in bags if bag in reduced]
        own = _markers(bags[0])
        host = min((h for h in hosts if own <= markers[h] or markers[h] <= own), default=None)
        if host is not None:
            markers[host] |= own
            yield group[0], groups[host][0]
            continue
        markers[rank] = own
        for bag in bags:
            whole.setdefault(bag, rank)
        for core, _ in cores:
            reduced.setdefault(core, rank)


def _markers(stems: Words) -> Words:
    return frozenset(word for word in stems if re.fullmatch(_MARKER, word))


def _cores(short_form: str, stems: list[str]) -> Iterator[tuple[Words, bool]]:
    """The words less their markers or any one word, and whether the short form can do without what went.

    "Heart disease" is a cut-off form of CHD: it may join a commoner form, but no form may join it.
    """
    words, initials = frozenset(stems), [word[0] for word in stems]
    if unmarked := words - _markers(words):
        yield unmarked, True
    for word in sorted(words - _NEGATIONS):
        spare = initials.count(word[0]) > short_form.lower().count(word[0])
        if len(words) > (1 if spare else 2):
            yield words - {word}, spare
