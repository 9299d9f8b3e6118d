"""The stored form of `auto`: a document's definition, else its context, unless an adjacent cue overrules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.definitions.synonyms import word_agreement
from wsd_core.features.contexts import Contexts, blocks
from wsd_core.features.occurrences import Clues, Occurrences
from wsd_core.features.views import Views, find_views
from wsd_core.models.classifier import Classifier, Decision
from wsd_core.models.linear import SparseWeights
from wsd_core.models.weighing import UNDEFINED, UNLISTED, add_vectors_and_softmax, weigh_clues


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
    cues: np.ndarray  # as in `Clues.adjacent`, sorted
    cue_rates: np.ndarray  # (cues, senses): how much likelier than usual the cue is with each sense
    long_forms: dict[str, int]  # by `long_form_key`
    heads: list[str | None]  # each sense's commonest long form
    is_open: bool  # whether a long form that isn't listed is a sense of its own

    def __post_init__(self) -> None:
        # Compiled code is given copies: it would be compiled anew for read-only or otherwise laid out arrays.
        self._dense = [
            np.array(each, np.float32, order="C") for each in (self.topic_weights, self.slot_weights)
        ]
        self._by_sense = np.array([self.bias, self.trust, self.shares, self.seldom_defined], np.float32)
        self.cues, self.cue_rates = self.cues.copy(), self.cue_rates.copy()

    @cached_property
    def _sparse(self) -> tuple[SparseWeights, SparseWeights]:
        return (
            SparseWeights(self.word_columns, self.word_weights),
            SparseWeights(self.adjacent_columns, self.adjacent_weights),
        )

    def from_views(self, views: Views, start: int = 0, end: int | None = None) -> np.ndarray:
        """Probabilities of these discourses."""
        scores = self._sparse[0](views.words, start, end)
        scores += self._sparse[1](views.adjacent, start, end)
        scores += self._by_sense[0]
        add_vectors_and_softmax(scores, views.topics[start:end], views.slot[start:end], *self._dense)
        return scores

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        return self.decide(contexts).probabilities

    def decide(self, contexts: Contexts) -> Decision:
        return next(self.decide_each([self], [contexts]))

    @classmethod
    def decide_each(cls, classifiers: Sequence[Self], contexts: Sequence[Contexts]) -> Iterator[Decision]:
        """Most terms have few mentions in a batch, so the features of many terms are found together."""
        for block in blocks(contexts):
            occurrences = Occurrences.of_each(contexts[block])
            views = (
                find_views(occurrences) if any(len(each.bias) > 1 for each in classifiers[block]) else None
            )
            clues, bounds = occurrences.clues, np.cumsum([0, *map(len, contexts[block])]).tolist()
            for classifier, rows in zip(classifiers[block], pairwise(bounds), strict=True):
                own = clues.take(slice(*rows))
                start, end = int(own.discourse[0]), int(own.discourse[-1]) + 1
                if views and len(classifier.bias) > 1:
                    yield classifier.decide_from(own, classifier.from_views(views, start, end))
                else:
                    yield classifier.decide_from(own, np.ones((end - start, 1), np.float32))

    def decide_from(self, clues: Clues, by_discourse: np.ndarray) -> Decision:
        probabilities = by_discourse[clues.discourse - clues.discourse[0]]
        sense, unlisted = self._defined_senses(clues, probabilities)
        defined, scratch = np.empty(len(sense), bool), np.empty(len(self.bias), np.float32)
        cues = clues.adjacent, clues.defines, self.cues, self.cue_rates
        weigh_clues(probabilities, sense, defined, *cues, self._by_sense, scratch)
        return Decision(probabilities, defined, {r: unlisted[r] for r in unlisted if sense[r] == UNLISTED})

    def _defined_senses(self, clues: Clues, probabilities: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
        """The sense that each mention's definition gives; and the long forms that are `UNLISTED`."""
        kinds, unlisted = clues.long_form.tolist(), dict[int, str]()
        known = {
            kind: self.long_forms.get(long_form_key(clues.written[kind // 2]), UNLISTED)
            for kind in set(kinds) - {-1}
        } | {-1: UNDEFINED}
        sense = np.fromiter(map(known.__getitem__, kinds), np.int64, len(kinds))
        if UNLISTED not in known.values():
            return sense, unlisted
        strays = (sense == UNLISTED).nonzero()[0]
        for row, guess in zip(strays.tolist(), probabilities[strays].argmax(axis=1).tolist(), strict=True):
            long_form, is_doubtful = clues.written[kinds[row] // 2], kinds[row] % 2
            if (head := self.heads[guess]) and word_agreement(head, long_form) == 1:
                sense[row] = guess
            elif is_doubtful or not self.is_open:
                sense[row] = UNDEFINED
            else:
                unlisted[row] = long_form
        return sense, unlisted
