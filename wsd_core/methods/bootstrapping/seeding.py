"""The first labelled mentions: from the user's labels, the documents' definitions and the seeds' words."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from wsd_core.definitions.long_forms import group_long_forms, long_form_key
from wsd_core.definitions.spelling import plain_words
from wsd_core.features.contexts import Contexts, Documents
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.features.words import bag_of_words, document_words
from wsd_core.methods.base import Supervision
from wsd_core.methods.bootstrapping.rules import keep_seeds
from wsd_core.models.decision_list import defined_as
from wsd_core.text.word_lists import STOP_WORDS

MIN_DEFINITIONS = 3  # documents, for a long form to be a sense by itself
CUE_MARGIN = 2.0  # how far a sense's cue words must outweigh any other's
CUE_SHARE = 0.5  # of the sense's best match, so that one vague word of a definition labels nothing


class Start(NamedTuple):
    labels: np.ndarray  # each mention's sense by a label, else a definition, else cue words; or -1
    cues: np.ndarray  # (stems, senses): whether the stem is in that sense's seeds and in no other's
    long_forms: list[list[str]]  # by sense


def _spaced(text: str) -> str:
    return f" {' '.join(plain_words(text))} "


def _named_sense(group: list[str], y: Supervision) -> int:
    """The one sense that has one of these long forms as its name or seed, or else within a seed; or -1."""
    texts = [*zip(y.senses, y.senses, strict=True), *((seed.sense, seed.text) for seed in y.seeds)]
    keys, phrases = set(map(long_form_key, group)), [_spaced(form) for form in group if " " in form]
    named = {sense for sense, text in texts if long_form_key(text) in keys}
    named = named or {sense for sense, text in texts if any(map(_spaced(text).__contains__, phrases))}
    return y.senses.index(named.pop()) if len(named) == 1 else -1


def defined_senses(
    contexts: Contexts, y: Supervision, add_senses: bool
) -> tuple[np.ndarray, list[list[str]]]:
    """Each mention's sense by its document's definition, or -1; and each sense's long forms.

    A group of long forms takes the sense that its mentions are labelled with, or that names it.
    """
    forms, form = defined_as(contexts)
    defining = np.unique([form, contexts.discourse], axis=1)[0]
    counts = Counter(forms[at] for at in defining[defining >= 0].tolist())
    index = {text: at for at, text in enumerate(forms)}
    sense_of_form = np.full(len(forms) + 1, -1)
    long_forms: list[list[str]] = [[] for _ in y.senses]
    for group in group_long_forms(contexts.term, counts):
        members = [index[text] for text in group]
        labelled = np.unique(y.labels[np.isin(form, members) & (y.labels >= 0)])
        if len(labelled) > 1:  # The user draws a line that the long form doesn't.
            continue
        sense = labelled[0] if len(labelled) else _named_sense(group, y)
        if sense < 0 and add_senses and sum(counts[text] for text in group) >= MIN_DEFINITIONS:
            sense = len(long_forms)
            long_forms.append([])
        if sense >= 0:
            sense_of_form[members] = sense
            long_forms[sense] += group
    return sense_of_form[form], long_forms


def _with_known_forms(text: str, vocabulary: Vocabulary) -> str:
    """The vocabulary only has stems for the corpus's own words, so "tremors" needs "tremor" added."""
    from nltk.stem.snowball import EnglishStemmer  # slow to import

    stem, known = EnglishStemmer().stem, []
    for word in re.findall(r"[^\W\d_]{4,}", text.lower()):
        if word not in STOP_WORDS and pc.index(vocabulary.words, word).as_py() < 0:
            alike = vocabulary.words.filter(pc.starts_with(vocabulary.words, stem(word)[:-1]))
            known += [other for other in alike.to_pylist() if stem(other) == stem(word)]
    return " ".join([text, *known])


def cue_words(contexts: Contexts, y: Supervision, n_senses: int) -> np.ndarray:
    """As `Start.cues`. A dictionary definition may repeat the term, which is no cue."""
    texts = [""] * n_senses
    for seed in y.seeds:
        texts[y.senses.index(seed.sense)] += f" {_with_known_forms(seed.text, contexts.vocabulary)}"
    present = document_words(Documents([contexts.term, *texts], contexts.vocabulary)).T.toarray() > 0
    return present[:, 1:] & (present.sum(axis=1, keepdims=True) == 1)


def cued_senses(contexts: Contexts, cues: np.ndarray) -> np.ndarray:
    """Each mention's sense where its document's cue words, weighed by rarity, clearly favour one; or -1."""
    if not cues.any():
        return np.full(len(contexts), -1)
    scores = (bag_of_words(contexts) > 0) @ (cues * contexts.vocabulary.idf[:, None])
    best, top = scores.argmax(axis=1), scores.max(axis=1)
    rival = np.where(np.arange(cues.shape[1]) == best[:, None], 0, scores).max(axis=1)
    clear = (top > CUE_MARGIN * rival) & (top > CUE_SHARE * scores.max(axis=0)[best])
    return np.where(clear, best, -1)[contexts.discourse]


def first_labels(contexts: Contexts, y: Supervision, add_senses: bool) -> Start:
    defined, long_forms = defined_senses(contexts, y, add_senses)
    cues = cue_words(contexts, y, len(long_forms))
    return Start(keep_seeds(y.labels, keep_seeds(defined, cued_senses(contexts, cues))), cues, long_forms)
