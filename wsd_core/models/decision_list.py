"""The decision-list stored form: ordered rules, of which the first that matches decides."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, hstack

from wsd_core.definitions.linking import nearest_definitions
from wsd_core.definitions.long_forms import long_form_key
from wsd_core.features.adjacent import FORM_COLUMNS, POSITIONS, adjacent_words, spell_adjacent
from wsd_core.features.contexts import Contexts
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.features.words import weighted_words
from wsd_core.models.classifier import Classifier, Decision, softmax
from wsd_core.sampling import lowest_ranks

WIDE_STEMS = 30
SEED_STRENGTH = 0.9999  # a definition's too


class Rules(NamedTuple):
    """Strongest first."""

    feature: np.ndarray
    label: np.ndarray
    strength: np.ndarray  # the smoothed share of the feature's examples that have the label

    def take(self, rows: np.ndarray | slice) -> "Rules":
        return Rules(*(column[rows] for column in self))

    def first_matches(self, examples: csr_array) -> np.ndarray:
        """Each example's first matching rule; where there is none, the number of rules."""
        none = len(self.feature)
        place = np.full(examples.shape[1], none, np.int32)
        np.minimum.at(place, self.feature, np.arange(none, dtype=np.int32))
        first = np.minimum.reduceat(np.append(place[examples.indices], none), examples.indptr[:-1])
        return np.where(np.diff(examples.indptr) > 0, first, none)

    def classify(self, examples: csr_array) -> np.ndarray:
        """Each example's label, or -1."""
        return np.append(self.label, -1)[self.first_matches(examples)]


def wide_words(contexts: Contexts) -> csr_array:
    """One row a mention: the stems that weigh most in its document."""
    words = weighted_words(contexts).tocoo()
    kept = lowest_ranks(words.row, -words.data, WIDE_STEMS)
    ones = np.ones(len(kept), np.float32)
    return csr_array((ones, (words.row[kept], words.col[kept])), words.shape)[contexts.discourse]


def first_wide_feature(vocabulary: Vocabulary) -> int:
    return len(POSITIONS) * len(vocabulary.words) + FORM_COLUMNS


def collocations(contexts: Contexts) -> csr_array:
    """The features of rules: `adjacent_words`, then `wide_words`."""
    return hstack([adjacent_words(contexts), wide_words(contexts)], format="csr")


def defined_as(contexts: Contexts) -> tuple[list[str], np.ndarray]:
    """The long forms that the documents give the term, and each mention's index among them or -1."""
    documents, mentions = contexts.documents, contexts.mentions
    rows = nearest_definitions(documents.definitions, mentions.doc, mentions.start, documents.forms(mentions))
    forms = documents.definitions["long_form"].take(pa.array(rows, mask=rows < 0)).combine_chunks()
    encoded = forms.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.fill_null(-1).to_numpy()


@dataclass(eq=False)
class DecisionList(Classifier):
    """A known long form in the mention's document comes before every rule."""

    feature: np.ndarray  # as in `Rules`, over `collocations`
    label: np.ndarray
    strength: np.ndarray
    shares: np.ndarray  # of the senses; the largest is the answer where no rule matches
    scale: float = 1.0  # of the evidence, for confidences
    long_forms: dict[str, int] = field(default_factory=dict)  # senses by `long_form_key`
    by_discourse: bool = False  # whether a document's mentions share the sense that they favour on average

    def evidence(self, contexts: Contexts) -> np.ndarray:
        """The log odds of each sense's first matching rule. Close rivals make a doubtful answer."""
        rules, examples = Rules(self.feature, self.label, self.strength), collocations(contexts)
        evidence = np.empty((len(contexts), len(self.shares)))
        for sense, share in enumerate(self.shares):
            own = rules.take(rules.label == sense)
            strength = np.append(own.strength.clip(max=SEED_STRENGTH), share / 2)[own.first_matches(examples)]
            evidence[:, sense] = np.log(strength / (1 - strength))
        return evidence

    def decide(self, contexts: Contexts) -> Decision:
        probabilities = softmax(self.scale * self.evidence(contexts))
        if self.by_discourse:
            starts = contexts.discourse_starts
            means = np.add.reduceat(probabilities, starts[:-1]) / np.diff(starts)[:, None]
            probabilities = means[contexts.discourse]
        if not self.long_forms:
            return Decision(probabilities, np.zeros(len(contexts), bool), {})
        forms, form = defined_as(contexts)
        sense = np.array([*(self.long_forms.get(long_form_key(text), -1) for text in forms), -1])[form]
        defined = np.flatnonzero(sense >= 0)
        probabilities[defined] *= 1 - SEED_STRENGTH
        probabilities[defined, sense[defined]] += SEED_STRENGTH
        return Decision(probabilities, sense >= 0, {})

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        return self.decide(contexts)[0]

    def spell(self, vocabulary: Vocabulary, senses: list[str]) -> list[tuple[str, str, float]]:
        """The rules in order, as (condition, sense, strength). `_` stands for the mention."""
        wide = first_wide_feature(vocabulary)
        conditions = [
            spell_adjacent(vocabulary, feature)
            if feature < wide
            else f"{vocabulary.spell_stems(np.array([feature - wide]))[0]} nearby"
            for feature in self.feature.tolist()
        ]
        return list(zip(conditions, (senses[at] for at in self.label), self.strength.tolist(), strict=True))
