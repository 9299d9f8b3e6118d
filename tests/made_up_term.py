"""A made-up term with known senses, for the methods that take labels or seeds."""

import numpy as np

from wsd_core import Corpus
from wsd_core.methods.base import Supervision

TOPICS = {
    "dialysis": (
        "peritoneal dialysis",
        "ambulatory",
        "catheter kidney fluid renal urea glucose bag exchange",
    ),
    "parkinson": (
        "Parkinson disease",
        "idiopathic",
        "tremor levodopa motor dopamine gait brain rigidity nigra",
    ),
}
FILLER = "patient study result year group trial method data level effect".split()  # noqa: SIM905


def made_up(n=40, seed=0, defined=0):
    """Texts with one mention of PD each, and their senses. The first `defined` of them define it."""
    rng, texts = np.random.default_rng(seed), []
    senses = [list(TOPICS)[at % 2] for at in range(n)]
    for at, sense in enumerate(senses):
        long_form, adjacent, words = TOPICS[sense]
        around = " ".join(rng.permutation([*rng.choice(words.split(), 4, False), *rng.choice(FILLER, 4)]))
        mention = f"{long_form} (PD)" if at < defined else f"{adjacent if rng.random() < 0.7 else 'the'} PD"
        texts.append(f"{around} in {mention} was seen.")
    return texts, np.array(senses)


def labelled(n_labels, **how):
    texts, senses = made_up(**how)
    labels = [sense if at < n_labels else None for at, sense in enumerate(senses.tolist())]
    return Corpus(texts).contexts("PD"), Supervision.of(labels), senses
