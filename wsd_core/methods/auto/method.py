"""The default method, from a term's contexts to its model."""

from collections import Counter
from typing import Self

import numpy as np

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.features.occurrences import Occurrences
from wsd_core.features.views import Views, find_views
from wsd_core.features.words import used_columns
from wsd_core.methods.auto.anchors import Anchors, find_anchors
from wsd_core.methods.auto.cues import find_cues
from wsd_core.methods.auto.same_sense import Evidence
from wsd_core.methods.auto.senses import MAX_COMPARED, Core, choose_core, find_senses
from wsd_core.methods.auto.similarity import VIEW_WEIGHTS, Similarity
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.calibration import calibrate
from wsd_core.models.classifier import softmax
from wsd_core.models.contextual import Contextual
from wsd_core.models.linear import MAX_WEIGHTS, prune

SELDOM = 0.15  # of a sense's documents define it
ESTIMATED_FROM = 5  # defined documents
CHECKED_FROM = 20  # labelled documents


def _regress(
    views: Views, similarity: Similarity, members: np.ndarray, core: Core
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Calibrated ridge regression: its weights on each view, and its leave-one-out probabilities."""
    scores, senses = similarity.influence @ members, members.argmax(axis=1)
    emphasis = np.where(core.random, 1, 0.1)
    if (
        not core.labelled.any()
    ):  # Clustering leaves a rare sense smaller than it is: make up for some of that.
        sizes = np.bincount(senses)
        emphasis *= np.sqrt(sizes.mean() / sizes[senses])
    scale, bias = calibrate(scores, senses, emphasis)
    if core.labelled.sum() >= CHECKED_FROM:  # The method agrees with itself more than with the labels.
        cooling = np.linspace(0.2, 1, 17)
        fits = [softmax(c * (scale * scores + bias)[core.labelled]) * members[core.labelled] for c in cooling]
        best = cooling[np.argmax([np.log(fit.sum(axis=1) + 1e-9).sum() for fit in fits])]
        scale, bias = float(best * scale), best * bias
    dual = scale * (similarity.inverse @ members)
    weights = {"bias": (bias + dual.sum(axis=0)).astype(np.float32)}
    for name, view, weight in zip(("word", "adjacent", "topic", "slot"), views, VIEW_WEIGHTS, strict=True):
        if isinstance(view, np.ndarray):
            weights[f"{name}_weights"] = weight * dual.T @ view
        else:
            view, columns = used_columns(view)
            budget = 4 * MAX_WEIGHTS if core.labelled.any() else MAX_WEIGHTS // (1 if name == "word" else 2)
            pruned = prune(columns, weight * (view.T @ dual), np.sqrt(view.sum(axis=0)), budget)
            weights[f"{name}_columns"], weights[f"{name}_weights"] = pruned
    return weights, softmax(scale * scores + bias)


def _long_forms(anchors: Anchors, core: Core, members: np.ndarray) -> list[list[str]]:
    by_sense = [Counter[str]() for _ in members.T]
    for anchor, sense in dict(
        zip(core.anchor.tolist(), members.argmax(axis=1).tolist(), strict=True)
    ).items():
        if anchor >= 0:
            by_sense[sense] += anchors.long_forms[anchor]
    ranked = [[form for form, _ in forms.most_common()] for forms in by_sense]
    for forms, counts in zip(
        ranked, by_sense, strict=True
    ):  # Titles capitalise a name that running text doesn't.
        usual = [
            form for form in forms if form.lower() == forms[0].lower() and 4 * counts[form] > counts[forms[0]]
        ]
        if usual:
            forms.insert(0, forms.pop(forms.index(max(usual))))
    return ranked


def _estimated_accuracy(held_out: np.ndarray, members: np.ndarray, core: Core) -> list[float | None]:
    """By sense, over its defined documents: each was guessed from the others, with its long form hidden."""
    senses = members.argmax(axis=1)
    right = np.bincount(senses, core.defined & (held_out.argmax(axis=1) == senses), members.shape[1]).tolist()
    tried = np.bincount(senses, core.defined, members.shape[1]).tolist()
    return [hits / n if n >= ESTIMATED_FROM else None for hits, n in zip(right, tried, strict=True)]


class Auto(Method):
    """Finds the senses and their number, using whatever definitions, seeds and labels there are.

    `compared` is how many documents of the sample are compared with each other to find the senses, or
    three times that with labels or seeds. The whole sample supplies definitions, cues and keywords.
    """

    uses_supervision = True
    classifier_: Contextual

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
        occurrences, starts = Occurrences(contexts), contexts.discourse_starts[:-1]
        views = find_views(occurrences)
        anchors = find_anchors(contexts, occurrences, views, y)
        labelled = np.maximum.reduceat(y.labels, starts) >= 0
        added = np.zeros(len(starts), bool) if y.added is None else y.added[starts]
        core = choose_core(anchors, labelled, added, self.compared * (3 if y.senses else 1))

        compared, corpus_share = views.take(core.rows), len(starts) / contexts.vocabulary.n_documents
        evidence = Evidence(compared, contexts.vocabulary.topic_slots, core.anchor >= 0, corpus_share)
        members, trust = find_senses(evidence, core, anchors, self.senses, self.random_state)
        weights, held_out = _regress(compared, evidence.similarity, members, core)

        self.long_forms_ = _long_forms(anchors, core, members)
        self.accuracy_ = _estimated_accuracy(held_out, members, core)
        self.notes_ = [
            f"no document fits the seeds of {name!r}"
            for at, name in enumerate(y.senses)
            if not members[:, at].any() and at not in y.labels
        ]
        sizes = core.random @ members
        self.classifier_ = Contextual(
            **weights,
            trust=trust,
            shares=((sizes + 0.5) / (sizes + 0.5).sum()).astype(np.float32),
            seldom_defined=(core.defined & core.random) @ members < SELDOM * sizes,
            cues=np.zeros(0, np.int32),
            cue_rates=np.zeros((0, len(sizes)), np.float32),
            long_forms={
                long_form_key(form): at for at, forms in enumerate(self.long_forms_) for form in forms
            },
            heads=[forms[0] if forms else None for forms in self.long_forms_],
            is_open=self.senses is None,
        )
        by_discourse = self.classifier_.from_views(views)
        by_discourse[core.rows] = held_out
        self._answer(contexts, occurrences, by_discourse, core, y.labels)
        return self

    def _answer(
        self,
        contexts: Contexts,
        occurrences: Occurrences,
        by_discourse: np.ndarray,
        core: Core,
        labels: np.ndarray,
    ) -> None:
        """Learn the cues. Compared documents keep their held-out answers: the model is too sure of them."""
        classifier, n_senses = self.classifier_, by_discourse.shape[1]
        decision = classifier.decide_from(occurrences.clues, by_discourse)
        for _ in range(2 if n_senses > 1 else 0):
            senses = np.where(labels >= 0, labels, decision.probabilities.argmax(axis=1))
            classifier.cues, classifier.cue_rates = find_cues(contexts, occurrences, senses, n_senses)
            decision = classifier.decide_from(occurrences.clues, by_discourse)
        self.decision_ = decision
        kept = np.isin(contexts.discourse, core.rows) & ~decision.defined & (n_senses > 1)
        self.labels_ = np.where(kept, decision.probabilities.argmax(axis=1), -1)
        self.confidence_ = decision.probabilities.max(axis=1)
