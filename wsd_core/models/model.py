"""One term's senses, and how to tell them apart."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wsd_core.features.contexts import Contexts
from wsd_core.models.classifier import Classifier, Decision
from wsd_core.models.weighing import give_answers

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

    @cached_property
    def _answers(self) -> tuple[np.ndarray, np.ndarray]:
        return self.answers.keys.copy(), np.array(np.transpose(self.answers[1:]), np.float32, order="C")

    def tag(self, contexts: Contexts, decision: Decision | None = None) -> Tags:
        probabilities, defined, unlisted = decision or self.classifier.decide(contexts)
        probabilities, n = np.ascontiguousarray(probabilities, np.float32), len(defined)
        sense, confidence = np.empty(n, np.int64), np.empty(n, np.float32)
        source = defined.astype(np.int8) * FROM_DEFINITION
        keys = contexts.keys if len(self.answers.keys) else np.zeros(n, np.uint64)
        give_answers(probabilities, keys, *self._answers, sense, confidence, source)
        unlisted = {row: name for row, name in unlisted.items() if source[row] != FROM_LABEL}
        return Tags(sense, confidence, source, probabilities, unlisted)
