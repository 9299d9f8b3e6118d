"""Anchors: the discourses whose sense is given by a label, a seed or an abbreviation's definition."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from wsd_core.definitions.long_forms import group_long_forms, long_form_key
from wsd_core.definitions.synonyms import synonym_odds
from wsd_core.features.contexts import Contexts, Documents
from wsd_core.features.occurrences import Occurrences
from wsd_core.features.vectors import topics
from wsd_core.features.views import Views
from wsd_core.features.words import document_words
from wsd_core.methods.base import Supervision

SUPPORT = 2  # documents that define a sense before it is predicted elsewhere
MAX_DEFINED_SENSES = 100
STAND_INS = 3
SEEDED_SHARE = 0.5  # of the documents that a sense's seeds fit best


class Anchors(NamedTuple):
    """Anchors are numbered: first the user's senses, then the other defined ones, commonest first."""

    of_discourse: np.ndarray  # -1 for none
    long_forms: list[Counter[str]]  # by anchor, with their numbers of documents
    defined: np.ndarray  # the discourses that have a definition, with or without an anchor
    n_named: int  # the user's senses

    def synonymy(self) -> np.ndarray:
        """Log odds that two anchors are one sense, before their contexts are compared."""
        heads = [forms.most_common(1)[0][0] if forms else None for forms in self.long_forms]
        odds = np.zeros((len(heads), len(heads)), np.float32)
        for one, head in enumerate(heads):
            for other, other_head in enumerate(heads[:one]):
                if head and other_head:
                    odds[one, other] = odds[other, one] = synonym_odds(head, other_head)
        odds[: self.n_named, : self.n_named] = -np.inf
        return odds


def _defined_groups(contexts: Contexts, occurrences: Occurrences) -> tuple[np.ndarray, list[Counter[str]]]:
    """Each mention's group of long forms or -1, and the groups. A doubtful definition needs a sure one."""
    rows, kind, long_forms, doubtful = occurrences.long_forms()
    sure = {long_form_key(form) for form, doubt in zip(long_forms, doubtful, strict=True) if not doubt}
    pairs = dict.fromkeys(zip(contexts.discourse[rows].tolist(), kind.tolist(), strict=True))
    counts = Counter(long_forms[at] for _, at in pairs if long_form_key(long_forms[at]) in sure)
    groups = group_long_forms(contexts.term, counts)
    group_of = {form: at for at, group in enumerate(groups) for form in group}
    by_mention = np.full(len(contexts), -1)
    by_mention[rows] = np.array([group_of.get(form, -1) for form in long_forms], int)[kind]
    return by_mention, [Counter({form: counts[form] for form in group}) for group in groups]


def _moved_corrections(occurrences: Occurrences, group: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels, with those that correct a stray mention moved to undefined mentions beside the same word.

    A label on "stage IV" says nothing about the "intravenous (IV)" in its document. It shows by its
    adjacent word, which documents with that definition have far less often than the others.
    """
    keys, discourse, moved = occurrences.clues.adjacent, occurrences.mentioned.discourse, labels.copy()
    for row in np.flatnonzero((labels >= 0) & (group >= 0) & ~occurrences.defines):
        share = len(np.unique(discourse[group == group[row]])) / occurrences.mentioned.n_discourses
        for alike in (keys == keys[row]).T:
            expected = share * len(np.unique(discourse[alike]))
            if expected >= 4 and len(np.unique(discourse[alike & (group == group[row])])) < 0.3 * expected:
                moved[row] = -1
                moved[np.flatnonzero(alike & (group < 0) & (moved < 0))[:STAND_INS]] = labels[row]
    return moved


def _users_senses(
    groups: list[Counter[str]], group: np.ndarray, labels: np.ndarray, supervision: Supervision
) -> dict[int, int]:
    """The user's sense for each group that labelled mentions have, or that a name or a seed spells."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for row in np.flatnonzero((group >= 0) & (labels >= 0)):
        votes[int(group[row])][int(labels[row])] += 1
    spellings = [{long_form_key(name)} for name in supervision.senses]
    for seed in supervision.seeds:
        spellings[supervision.senses.index(seed.sense)] |= set(
            map(long_form_key, re.split("[,;:\n]", seed.text))
        )
    for at, forms in enumerate(groups):
        keys = set(map(long_form_key, forms))
        if len(named := [sense for sense, own in enumerate(spellings) if own & keys]) == 1:
            votes[at][named[0]] += 2
    return {at: count.most_common(1)[0][0] for at, count in votes.items()}


def _seeded(contexts: Contexts, views: Views, supervision: Supervision) -> np.ndarray:
    """The sense of the discourses that share words with one sense's seeds, and fit them most clearly."""
    texts = ["\n".join(s.text for s in supervision.seeds if s.sense == name) for name in supervision.senses]
    seeds = document_words(Documents(texts, contexts.vocabulary))
    overlap = (views.words @ seeds.T).toarray()
    fit = overlap + 0.1 * views.topics @ topics(seeds, contexts.vocabulary).T
    ranked = np.sort(np.pad(fit, ((0, 0), (0, 1))), axis=1)
    margin, seeded = ranked[:, -1] - ranked[:, -2], np.full(len(fit), -1)
    for sense in range(len(texts)):
        rows = np.flatnonzero((fit.argmax(axis=1) == sense) & (overlap[:, sense] > 0))
        seeded[rows[np.argsort(-margin[rows], kind="stable")[: 2 + int(SEEDED_SHARE * len(rows))]]] = sense
    return seeded


def find_anchors(
    contexts: Contexts, occurrences: Occurrences, views: Views, supervision: Supervision
) -> Anchors:
    """A label stands above a definition, and that above a seed."""
    group, groups = _defined_groups(contexts, occurrences)
    defined = np.zeros(contexts.n_discourses, bool)
    defined[contexts.discourse[group >= 0]] = True
    labels = _moved_corrections(occurrences, group, supervision.labels)
    users = _users_senses(groups, group, labels, supervision) if supervision.senses else {}
    long_forms = [Counter[str]() for _ in supervision.senses]
    anchor_of_group = np.full(len(groups) + 1, -1)
    for at, forms in enumerate(groups):
        if at in users:
            anchor_of_group[at] = users[at]
            long_forms[users[at]] += forms
        elif (forms.total() >= SUPPORT or defined.all()) and at < MAX_DEFINED_SENSES:
            anchor_of_group[at] = len(long_forms)
            long_forms.append(forms)
    anchors = np.full(contexts.n_discourses, -1)
    if supervision.seeds:
        anchors = np.where(defined, -1, _seeded(contexts, views, supervision))
    for by_mention in (anchor_of_group[group], labels):
        rows = np.flatnonzero(by_mention >= 0)
        discourses, first = np.unique(contexts.discourse[rows], return_index=True)
        anchors[discourses] = by_mention[rows[first]]
    return Anchors(anchors, long_forms, defined, len(supervision.senses))
