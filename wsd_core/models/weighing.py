"""The loops that turn evidence into probabilities. A row's result doesn't depend on the rest of its batch."""

import numpy as np
from numba import njit

from wsd_core.compiling import inlined, kernel
from wsd_core.models.classifier import DEFINITION_CONFIDENCE

# How often a mention beside a cue is taken to differ in sense from the rest of its document.
STRAYING = 0.25
# In place of a defined sense: no definition, and one that is none of the senses.
UNDEFINED, UNLISTED = -1, -2


@inlined
def _best(values: np.ndarray) -> int:
    best = 0
    for at in range(1, len(values)):
        if values[at] > values[best]:
            best = at
    return best


@inlined
def _normalise(values: np.ndarray) -> None:
    total = np.float32(0)
    for value in values:
        total += value
    for at in range(len(values)):
        values[at] /= total


@kernel
def _place(keys: np.ndarray, key: int) -> int:
    """In sorted keys, or -1."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1


@njit(cache=True, fastmath={"reassoc", "contract"})
def add_vectors_and_softmax(
    scores: np.ndarray, topics: np.ndarray, slots: np.ndarray, by_topic: np.ndarray, by_slot: np.ndarray
) -> None:
    for row in range(len(scores)):
        for sense in range(scores.shape[1]):
            total = np.float32(0)
            for dimension in range(topics.shape[1]):
                total += topics[row, dimension] * by_topic[sense, dimension]
            for dimension in range(slots.shape[1]):
                total += slots[row, dimension] * by_slot[sense, dimension]
            scores[row, sense] += total
        highest = scores[row, _best(scores[row])]
        for sense in range(scores.shape[1]):
            scores[row, sense] = np.exp(scores[row, sense] - highest)
        _normalise(scores[row])


@kernel
def weigh_clues(
    probabilities: np.ndarray,
    sense: np.ndarray,
    defined: np.ndarray,
    adjacent: np.ndarray,
    defines: np.ndarray,
    cues: np.ndarray,
    cue_rates: np.ndarray,
    by_sense: np.ndarray,
    heeded: np.ndarray,
) -> None:
    """Give each mention's defined `sense` its due, then its cues, and mark where the definition stood."""
    trust, shares, seldom_defined = by_sense[1], by_sense[2], by_sense[3]
    for row in range(len(sense)):
        own = probabilities[row]
        if sense[row] >= 0:
            for at in range(len(own)):
                own[at] = own[at] * (1 - DEFINITION_CONFIDENCE) + DEFINITION_CONFIDENCE * (at == sense[row])
        left, right = _place(cues, adjacent[row, 0]), _place(cues, adjacent[row, 1])
        if max(left, right) >= 0 and not defines[row]:
            for at in range(len(own)):
                other = shares[at] * (1 if sense[row] == UNDEFINED else seldom_defined[at])
                rate = (cue_rates[left, at] if left >= 0 else 1) * (cue_rates[right, at] if right >= 0 else 1)
                heeded[at] = ((1 - STRAYING) * own[at] + STRAYING * other) * rate
            # The document's own probabilities have counted the cue already, so they stand unless it wins.
            if _best(heeded) != _best(own):
                _normalise(heeded)
                for at in range(len(own)):
                    own[at] = heeded[at]
                if sense[row] == UNLISTED and seldom_defined[_best(own)]:
                    sense[row] = UNDEFINED
        best = _best(own)
        defined[row] = best == sense[row]
        for at in range(0 if defined[row] else len(own)):
            own[at] *= trust[best]


@kernel
def give_answers(
    probabilities: np.ndarray,
    keys: np.ndarray,
    answered: np.ndarray,
    answers: np.ndarray,
    sense: np.ndarray,
    confidence: np.ndarray,
    source: np.ndarray,
) -> None:
    """Fill in each mention's best sense, or its stored answer: a row of sense, confidence and source.

    The other senses then share what the answer's confidence leaves, as they did before.
    """
    for row in range(len(sense)):
        own, found = probabilities[row], _place(answered, keys[row])
        sense[row] = _best(own) if found < 0 else answers[found, 0]
        if found >= 0:
            given, source[row] = answers[found, 1], answers[found, 2]
            total, others = 0.0, 0.0
            for at in range(len(own)):
                total, others = total + own[at], others + (own[at] + 1e-9) * (at != sense[row])
            scale = max(total - given, 0) / max(others, 1e-12)
            for at in range(len(own)):
                own[at] = given if at == sense[row] else (own[at] + 1e-9) * scale
        confidence[row] = own[sense[row]]
