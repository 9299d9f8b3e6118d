"""One term's senses, and how to tell them apart."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wsd_core.features.contexts import Contexts
from wsd_core.models.classifier import Classifier, Decision

SOURCES = ("model", "definition", "label")
FROM_MODEL, FROM_DEFINITION, FROM_LABEL = range(len(SOURCES))

# By point: `doc_id`, `sense`, `x` and `y`. A tree also has each point's `parent` (-1 for the root), the
# points of its `backbone` in order, and as `cuts` the points whose edge to their parent was cut.
MentionMap = dict[str, Any]


@dataclass
class Sense:
    sense_id: str
    name: str
    keywords: list[str] = field(default_factory=list)
    examples: list[dict[str, str]] = field(default_factory=list)  # doc_id and text
    long_forms: list[str] = field(default_factory=list)
    concept: str | None = None  # an outside id, from the seeds
    estimated_accuracy: float | None = None  # on definitions hidden during training


class Answers(NamedTuple):
    """The senses of the mentions that were labelled, or that the method itself placed."""

    keys: np.ndarray  # `Contexts.keys`, sorted
    sense: np.ndarray
    confidence: np.ndarray
    source: np.ndarray


class Tags(NamedTuple):
    sense: np.ndarray  # index in `Model.senses`
    confidence: np.ndarray
    source: np.ndarray  # index in `SOURCES`
    probabilities: np.ndarray  # (mentions, senses)
    # By mention: its document defines it as none of the senses. The arrays hold the closest sense.
    unlisted: dict[int, str]


@dataclass(eq=False)
class Model:
    term: str
    method: str
    senses: list[Sense]  # in the order of the classifier's columns
    classifier: Classifier
    answers: Answers
    notes: list[str] = field(default_factory=list)  # what the user should know about this fit
    map: MentionMap = field(default_factory=dict)
    doubts: list[dict[str, Any]] = field(default_factory=list)  # doc_id, text, sense and confidence

    def tag(self, contexts: Contexts, decision: Decision | None = None) -> Tags:
        probabilities, defined, unlisted = decision or self.classifier.decide(contexts)
        sense, source = probabilities.argmax(axis=1), defined.astype(np.int8) * FROM_DEFINITION
        if len(self.answers.keys):
            at = np.searchsorted(self.answers.keys[:-1], contexts.keys)
            rows = (self.answers.keys[at] == contexts.keys).nonzero()[0]
            at = at[rows]
            sense[rows], source[rows] = self.answers.sense[at], self.answers.source[at]
            probabilities[rows] = _with_answer(probabilities[rows], sense[rows], self.answers.confidence[at])
            unlisted = {row: name for row, name in unlisted.items() if source[row] != FROM_LABEL}
        return Tags(sense, probabilities[np.arange(len(sense)), sense], source, probabilities, unlisted)


def _with_answer(probabilities: np.ndarray, sense: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Give `sense` its confidence, and share the rest among the other senses as before."""
    answered = np.arange(probabilities.shape[1]) == sense[:, None]
    others = np.where(answered, 0, probabilities + 1e-9)
    rest = np.maximum(probabilities.sum(axis=1) - confidence, 0)
    others *= rest[:, None] / np.maximum(others.sum(axis=1, keepdims=True), 1e-12)
    return np.where(answered, confidence[:, None], others)
