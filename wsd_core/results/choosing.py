"""Which of one term's mentions to label: those that stand for the most others, doubtful ones first."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.features.adjacent import neighbours
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import topics
from wsd_core.features.words import weighted_words
from wsd_core.sampling import lowest_ranks

# Added to each mention's doubt, which so only tilts the choice: a model that has merged two senses is sure
# of both, and `auto` learns the senses' shares from the labels.
BASE_DOUBT = 5
MAX_LABELS = 1000  # of a term, that new picks keep away from
ADJACENT_WEIGHTS = (0.15, 0.15, 0.05, 0.05)  # for the same word at each of `adjacent.POSITIONS`


def choose(contexts: Contexts, mentions: pa.Table, n: int) -> tuple[np.ndarray, list[str]]:
    """The rows for the sheet, and the reason for each: `n` new ones, best first, then the labelled.

    Each sense that has no label offers its most confident mention first, so that it can be renamed.
    """
    is_label = pc.equal(mentions["source"], "label").to_numpy()
    labelled, doubt = np.flatnonzero(is_label), 1 - mentions["confidence"].to_numpy()
    _, sense, sizes = np.unique(mentions["sense_id"].to_numpy(), return_inverse=True, return_counts=True)
    surest = lowest_ranks(sense, doubt, 1)[np.argsort(-sizes, kind="stable")]
    typical = surest[~np.isin(sense[surest], sense[labelled])][: (n + 1) // 2]
    taken = np.r_[labelled[:MAX_LABELS], typical]
    open_to = np.setdiff1d(np.flatnonzero(pc.equal(mentions["source"], "model")), typical)
    covering = open_to[:0]
    if n > len(typical) and len(open_to):
        rows = np.union1d(taken, open_to)
        alike = similarities(contexts.take(rows))[:, np.searchsorted(rows, open_to)]
        nearest = alike[np.searchsorted(rows, taken)].max(axis=0, initial=0)
        weights = doubt[open_to] + BASE_DOUBT
        covering = open_to[cover(alike[np.searchsorted(rows, open_to)], weights, nearest, n - len(typical))]
    why = ["typical"] * len(typical) + ["informative"] * len(covering) + ["labelled"] * len(labelled)
    return np.r_[typical, covering, labelled].astype(np.int64), why


def similarities(contexts: Contexts) -> np.ndarray:
    """Of mentions that have a document each: by the words around, their topics and the adjacent words."""
    words = weighted_words(contexts)
    points = topics(words, contexts.vocabulary)
    alike = np.maximum(points @ points.T, 0) / 2 + (words @ words.T).toarray() / 2
    for weight, beside in zip(ADJACENT_WEIGHTS, neighbours(contexts).T, strict=True):
        alike += np.float32(weight) * (beside[:, None] == beside)
    return alike


def cover(alike: np.ndarray, weights: np.ndarray, nearest: np.ndarray, n: int) -> list[int]:
    """Greedy facility location: each pick most raises the weighted sum of likeness to the nearest pick."""
    gains = np.full(len(alike), np.inf)
    picks: list[int] = []
    while len(picks) < min(n, len(alike)):
        # Gains only fall, so the best is found once a fresh gain is still the highest.
        best = int(gains.argmax())
        gains[best] = np.maximum(alike[best] - nearest, 0) @ weights
        if gains.argmax() == best:
            picks.append(best)
            nearest, gains[best] = np.maximum(nearest, alike[best]), -1
    return picks
