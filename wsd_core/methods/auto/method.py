"""The default method, from a term's contexts to its model."""

from collections import Counter
from typing import Self

import numpy as np
from scipy.special import expit

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.features.occurrences import Occurrences, find_occurrences
from wsd_core.features.views import Views, find_views
from wsd_core.features.words import used_columns
from wsd_core.methods.auto.anchors import Anchors, find_anchors
from wsd_core.methods.auto.cues import find_cues
from wsd_core.methods.auto.induction import Induction
from wsd_core.methods.auto.same_sense import Evidence, trained_judge
from wsd_core.methods.auto.similarity import VIEW_WEIGHTS, one_hot
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.calibration import calibrate
from wsd_core.models.classifier import softmax
from wsd_core.models.contextual import Contextual
from wsd_core.models.linear import prune
from wsd_core.sampling import lowest_ranks

MAX_COMPARED = 4000  # Memory goes with its square.
EXAMPLES_PER_ANCHOR = 6
SELDOM = 0.15  # of a sense's documents define it
ESTIMATED_FROM = 5  # defined documents


def _core(anchors: Anchors, labelled: np.ndarray, added: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The discourses that are compared with each other, and which of them are a random sample.

    They are the first of the sample, with the labelled ones and a few of each anchor. A document that
    defines the term in a way of its own would teach the wrong sense, and stays out.
    """
    anchored = np.flatnonzero(anchors.of_discourse >= 0)
    usable = (anchors.of_discourse >= 0) | ~anchors.defined
    random = usable & ~added
    random &= np.cumsum(random) <= size
    chosen = random | labelled & (np.cumsum(labelled) <= MAX_COMPARED // 2)
    chosen[anchored[lowest_ranks(anchors.of_discourse[anchored], anchored, EXAMPLES_PER_ANCHOR)]] = True
    return np.flatnonzero(chosen), random[chosen]


def _number_senses(clusters: np.ndarray, core_anchors: np.ndarray, anchors: Anchors, random: np.ndarray) -> np.ndarray:
    """The user's senses keep their numbers, and the others follow from the largest down."""
    sense = np.full(clusters.max() + 1, -1)
    named = (core_anchors >= 0) & (core_anchors < anchors.n_named)
    sense[clusters[named]] = core_anchors[named]
    others = np.argsort(-np.bincount(clusters, random), kind="stable")
    others = others[sense[others] < 0]
    sense[others] = anchors.n_named + np.arange(len(others))
    return sense[clusters]


def _linear_weights(views: Views, dual: np.ndarray, view_weights: np.ndarray) -> dict[str, np.ndarray]:
    """Ridge regression's weights on the features, from its weights on the discourses."""
    weights = {}
    for name, view, weight in zip(("word", "adjacent", "topic", "slot"), views, view_weights, strict=True):
        if isinstance(view, np.ndarray):
            weights[f"{name}_weights"] = weight * dual.T @ view
        else:
            view, columns = used_columns(view)
            pruned = prune(columns, weight * (view.T @ dual), usage=np.sqrt(view.sum(axis=0)))
            weights[f"{name}_columns"], weights[f"{name}_weights"] = pruned
    return weights


class Auto(Method):
    """Finds the senses and their number, using whatever definitions, seeds and labels there are.

    `compared` is how many documents of the sample are compared with each other to find the senses, or
    three times that with labels or seeds. The whole sample supplies definitions, cues and keywords.
    """

    uses_supervision = True

    def __init__(self, senses: int | None = None, compared: int = 800, random_state: int = 0) -> None:
        self.senses = senses
        self.compared = compared
        self.random_state = random_state

    def check_settings(self) -> None:
        if not 1 <= self.compared <= MAX_COMPARED:
            raise InputError(f"compared must be from 1 to {MAX_COMPARED}, not {self.compared}")

    def fit(self, contexts: Contexts, y: Supervision | None = None) -> Self:
        self.check_settings()
        y = y or Supervision([], np.full(len(contexts), -1))
        occurrences = find_occurrences(contexts)
        views = find_views(occurrences)
        anchors = find_anchors(contexts, occurrences, views, y)
        starts = contexts.discourse_starts[:-1]
        labelled = np.maximum.reduceat(y.labels, starts) >= 0
        added = np.zeros(len(starts), bool) if y.added is None else y.added[starts]
        core, random = _core(anchors, labelled, added, min(self.compared * (3 if y.senses else 1), MAX_COMPARED))
        compared, core_anchors = views.take(core), anchors.of_discourse[core]

        corpus_share = contexts.n_discourses / contexts.vocabulary.n_documents
        evidence = Evidence(compared, contexts.vocabulary.topic_slots, core_anchors >= 0, corpus_share)
        similarity = evidence.similarity
        present, dense_anchors = np.unique(np.r_[-1, core_anchors], return_inverse=True)
        induction = Induction(
            evidence,
            dense_anchors[1:] - 1,
            anchors.synonymy()[np.ix_(present[1:], present[1:])],
            trained_judge(),
            self.senses,
        )
        clusters = induction.run(np.random.default_rng(self.random_state))
        senses = _number_senses(clusters, core_anchors, anchors, random)
        members = one_hot(senses, n_senses := max(senses.max() + 1, anchors.n_named))

        held_out = similarity.influence @ members
        scale, bias = calibrate(held_out, senses, np.where(random, 1, 0.1))
        dual = scale * (similarity.inverse @ members)
        long_forms = [Counter[str]() for _ in range(n_senses)]
        for anchor, sense in dict(zip(core_anchors.tolist(), senses.tolist(), strict=True)).items():
            if anchor >= 0:
                long_forms[sense] += anchors.long_forms[anchor]
        self.long_forms_ = [[form for form, _ in forms.most_common()] for forms in long_forms]
        sizes = random @ members
        self.classifier_ = Contextual(
            **_linear_weights(compared, dual, VIEW_WEIGHTS),
            bias=(bias + dual.sum(axis=0)).astype(np.float32),
            blur=np.eye(n_senses, dtype=np.float32),
            shares=((sizes + 0.5) / (sizes + 0.5).sum()).astype(np.float32),
            seldom_defined=(anchors.defined[core] & random) @ members < SELDOM * sizes,
            cues=np.zeros(0, np.int32),
            cue_rates=np.zeros((0, n_senses), np.float32),
            long_forms={long_form_key(form): at for at, forms in enumerate(long_forms) for form in forms},
            heads=[forms[0] if forms else None for forms in self.long_forms_],
            is_open=self.senses is None,
        )
        by_discourse = self.classifier_.from_views(views)
        by_discourse[core] = softmax(scale * held_out + bias) @ self.classifier_.blur
        self._estimate_accuracy(by_discourse[core].argmax(axis=1), senses, anchors.defined[core], n_senses)
        self._answer(contexts, occurrences, by_discourse, core, y.labels)
        return self

    def _estimate_accuracy(self, guesses: np.ndarray, senses: np.ndarray, defined: np.ndarray, n_senses: int) -> None:
        """Each guess was made with its own document left out, and with long forms hidden."""
        right, tried = (np.bincount(senses, defined & hit, n_senses) for hit in (guesses == senses, True))
        self.accuracy_ = [r / t if t >= ESTIMATED_FROM else None for r, t in zip(right.tolist(), tried.tolist(), strict=True)]

    def _answer(
        self, contexts: Contexts, occurrences: Occurrences, by_discourse: np.ndarray, core: np.ndarray, labels: np.ndarray
    ) -> None:
        """Learn the cues. Compared documents keep their held-out answers: the model is too sure of them."""
        classifier = self.classifier_
        decision = classifier.decide_from(contexts, occurrences, by_discourse)
        for _ in range(2 if by_discourse.shape[1] > 1 else 0):
            senses = np.where(labels >= 0, labels, decision.probabilities.argmax(axis=1))
            classifier.cues, classifier.cue_rates = find_cues(contexts, occurrences, senses, by_discourse.shape[1])
            decision = classifier.decide_from(contexts, occurrences, by_discourse)
        kept = np.isin(contexts.discourse, core) & ~decision.defined & (by_discourse.shape[1] > 1)
        self.labels_ = np.where(kept, decision.probabilities.argmax(axis=1), -1)
        self.confidence_ = decision.probabilities.max(axis=1)
