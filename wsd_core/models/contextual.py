"""The stored form of `auto`: a document's definition, else its context, unless an adjacent cue overrules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.definitions.synonyms import word_agreement
from wsd_core.features.contexts import Contexts
from wsd_core.features.occurrences import Occurrences
from wsd_core.features.views import Views, find_views
from wsd_core.models.classifier import DEFINITION_CONFIDENCE, Classifier, Decision, softmax
from wsd_core.models.linear import SparseWeights

# How often a mention beside a cue is taken to differ in sense from the rest of its document.
STRAYING = 0.25
UNLISTED = -2


def cue_keys(occurrences: Occurrences) -> np.ndarray:
    """Each mention's word on the left and on the right, as numbers that tell the side too."""
    return occurrences.beside[occurrences.of_mention, :2] * 2 + np.arange(2, dtype=np.int32)


@dataclass(eq=False)
class Contextual(Classifier):
    word_columns: np.ndarray
    word_weights: np.ndarray
    adjacent_columns: np.ndarray
    adjacent_weights: np.ndarray
    topic_weights: np.ndarray
    slot_weights: np.ndarray
    bias: np.ndarray
    trust: np.ndarray  # by sense: the chance that it wasn't wrongly merged or split off
    shares: np.ndarray
    seldom_defined: np.ndarray  # by sense; only these can overrule a definition
    cues: np.ndarray  # `cue_keys`, sorted
    cue_rates: np.ndarray  # (cues, senses): how much likelier than usual the cue is with each sense
    long_forms: dict[str, int]  # by `long_form_key`
    heads: list[str | None]  # each sense's commonest long form
    is_open: bool  # whether a long form that isn't listed is a sense of its own

    @cached_property
    def _sparse(self) -> tuple[SparseWeights, SparseWeights]:
        return (
            SparseWeights(self.word_columns, self.word_weights),
            SparseWeights(self.adjacent_columns, self.adjacent_weights),
        )

    def from_views(self, views: Views) -> np.ndarray:
        """Probabilities by discourse."""
        scores = self._sparse[0](views.words) + self._sparse[1](views.adjacent) + self.bias
        # Unlike a matrix product, einsum gives a row the same result in a batch of any size.
        scores += np.einsum("ij,kj->ik", views.topics, self.topic_weights)
        scores += np.einsum("ij,kj->ik", views.slot, self.slot_weights)
        return softmax(scores)

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        return self.decide(contexts).probabilities

    def decide(self, contexts: Contexts) -> Decision:
        occurrences = Occurrences(contexts)
        if len(self.bias) == 1:
            return self.decide_from(occurrences, np.ones((contexts.n_discourses, 1), np.float32))
        return self.decide_from(occurrences, self.from_views(find_views(occurrences)))

    def decide_from(self, occurrences: Occurrences, by_discourse: np.ndarray) -> Decision:
        probabilities = by_discourse[occurrences.mentioned.discourse]
        sense, unlisted = self._defined_senses(occurrences, probabilities)
        rows = (sense >= 0).nonzero()[0]
        probabilities[rows] *= 1 - DEFINITION_CONFIDENCE
        probabilities[rows, sense[rows]] += DEFINITION_CONFIDENCE
        if len(self.cues):
            self._heed_cues(probabilities, occurrences, sense)
        best = probabilities.argmax(axis=1)
        probabilities *= np.where(best == sense, 1, self.trust[best])[:, None]
        return Decision(
            probabilities, best == sense, {row: unlisted[row] for row in unlisted if sense[row] == UNLISTED}
        )

    def _defined_senses(
        self, occurrences: Occurrences, probabilities: np.ndarray
    ) -> tuple[np.ndarray, dict[int, str]]:
        """The sense that each mention's definition gives, or -1; and the long forms that are `UNLISTED`."""
        sense, unlisted = np.full(len(probabilities), -1), dict[int, str]()
        if occurrences.definition.max() < 0:
            return sense, unlisted
        rows, kind, long_forms, doubtful = occurrences.long_forms()
        sense[rows] = np.array([self.long_forms.get(long_form_key(form), UNLISTED) for form in long_forms])[
            kind
        ]
        strays = sense[rows] == UNLISTED
        guesses = probabilities[rows[strays]].argmax(axis=1)
        for row, at, guess in zip(
            rows[strays].tolist(), kind[strays].tolist(), guesses.tolist(), strict=True
        ):
            if (head := self.heads[guess]) and word_agreement(head, long_forms[at]) == 1:
                sense[row] = guess
            elif doubtful[at] or not self.is_open:
                sense[row] = -1
            else:
                unlisted[row] = long_forms[at]
        return sense, unlisted

    def _heed_cues(self, probabilities: np.ndarray, occurrences: Occurrences, sense: np.ndarray) -> None:
        keys = cue_keys(occurrences)
        at = np.searchsorted(self.cues[:-1], keys)
        is_cue = (self.cues[at] == keys) & ~occurrences.defines[:, None]
        if len(rows := is_cue.any(axis=1).nonzero()[0]) == 0:
            return
        rates = np.where(is_cue[rows, :, None], self.cue_rates[at[rows]], 1).prod(axis=1)
        others = np.where((sense[rows] == -1)[:, None], self.shares, self.shares * self.seldom_defined)
        heeded = ((1 - STRAYING) * probabilities[rows] + STRAYING * others) * rates
        heeded /= heeded.sum(axis=1, keepdims=True)
        # The document's own probabilities have counted the cue already, so they stand unless it wins.
        wins = heeded.argmax(axis=1) != probabilities[rows].argmax(axis=1)
        probabilities[rows[wins]] = heeded[wins]
        freed = rows[wins & (sense[rows] == UNLISTED) & self.seldom_defined[heeded.argmax(axis=1)]]
        sense[freed] = -1
