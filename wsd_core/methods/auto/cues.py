"""Cues: adjacent words that plainly mark a sense, as "grade" does for the numeral IV."""

import numpy as np

from wsd_core.features.contexts import Contexts
from wsd_core.features.occurrences import Occurrences
from wsd_core.text.word_lists import STOP_WORDS

MIN_DOCUMENTS, MIN_RATIO, MIN_PURITY = 5, 6, 0.7
PRIOR_DOCUMENTS = 10
NOT_CUES = STOP_WORDS | {*".,;:()[]", "<unknown>", "<edge>"}


def find_cues(
    contexts: Contexts, occurrences: Occurrences, senses: np.ndarray, n_senses: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cues' keys, and how much likelier than usual each is with each sense. `senses` is by mention."""
    rows = np.flatnonzero(~occurrences.defines & (senses >= 0))
    uses = (contexts.discourse[rows] * n_senses + senses[rows]).astype(np.int64)
    pairs = np.unique(occurrences.clues.adjacent[rows].astype(np.int64) << 40 | uses[:, None])
    keys, key = np.unique(pairs >> 40, return_inverse=True)
    cells = key * n_senses + (pairs & (1 << 40) - 1) % n_senses
    counts = np.bincount(cells, minlength=len(keys) * n_senses).reshape(-1, n_senses)
    common = counts.max(axis=1) >= np.maximum(MIN_DOCUMENTS, MIN_PURITY * counts.sum(axis=1))
    keys, counts = keys[common], counts[common]
    sizes = np.bincount(np.unique(uses) % n_senses, minlength=n_senses)
    usual = counts.sum(axis=1, keepdims=True) / max(sizes.sum(), 1)
    rates = (counts / usual + PRIOR_DOCUMENTS) / (sizes + PRIOR_DOCUMENTS)
    words = contexts.vocabulary.words.take(keys // 2).to_pylist()
    telling = np.array([word not in NOT_CUES for word in words], bool)
    telling &= rates[np.arange(len(keys)), counts.argmax(axis=1)] >= MIN_RATIO * rates.min(axis=1)
    return keys[telling].astype(np.int32), rates[telling].astype(np.float32)
