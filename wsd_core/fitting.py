"""Fit one term with any method, and wrap the result as a model."""

import numpy as np

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.registry import method_name
from wsd_core.models.model import FROM_LABEL, FROM_MODEL, Answers, Model, Sense
from wsd_core.naming import describe
from wsd_core.report.doubts import least_certain
from wsd_core.report.maps import draw_map


def check_supervision(method: Method, term: str, has_labels: bool, has_seeds: bool) -> None:
    name = method_name(method)
    if (has_labels or has_seeds) and not method.uses_supervision:
        raise InputError(f"the method {name} takes no labels or seeds, but {term!r} has some")
    if method.needs != "nothing" and not has_labels and not (has_seeds and "seeds" in method.needs):
        raise InputError(f"the method {name} needs {method.needs}, but {term!r} has none")


def _answers(contexts: Contexts, method: Method, labels: np.ndarray) -> Answers:
    """A label stands above the method's own answer."""
    labelled = labels >= 0
    sense = np.where(labelled, labels, -1 if method.labels_ is None else method.labels_)
    confidence = np.where(labelled, 1, 1 if method.confidence_ is None else method.confidence_)
    rows = np.flatnonzero(sense >= 0)
    rows = rows[np.argsort(contexts.keys[rows], kind="stable")]
    source = np.where(labelled, FROM_LABEL, FROM_MODEL).astype(np.int8)
    return Answers(
        contexts.keys[rows], sense[rows].astype(np.int16), confidence[rows].astype(np.float16), source[rows]
    )


def fit_term(contexts: Contexts, method: Method, supervision: Supervision | None = None) -> Model:
    if len(contexts) == 0:
        raise InputError(f"{contexts.term!r} has no mentions to fit on")
    supervision = supervision or Supervision([], np.full(len(contexts), -1))
    check_supervision(method, contexts.term, bool((supervision.labels >= 0).any()), bool(supervision.seeds))
    method.fit(contexts, supervision)
    answers = _answers(contexts, method, supervision.labels)
    model = Model(contexts.term, method_name(method), [], method.classifier_, answers, list(method.notes_))
    tags = model.tag(contexts, method.decision_)
    model.map, model.doubts = draw_map(contexts, tags.sense, method), least_certain(contexts, tags)
    n_senses = tags.probabilities.shape[1]
    long_forms = list(method.long_forms_) or [[] for _ in range(n_senses)]
    accuracy = list(method.accuracy_) or [None] * n_senses
    names: list[str | None] = [*supervision.senses]
    names += [forms[0] if forms and forms[0] not in names else None for forms in long_forms[len(names) :]]
    concepts = {seed.sense: seed.concept for seed in supervision.seeds if seed.concept}
    listed = np.ones(len(contexts), bool)  # A mention that is a sense of its own describes no other.
    listed[list(tags.unlisted)] = len(tags.unlisted) == len(contexts)
    described = describe(contexts.take(listed), tags.sense[listed], names)
    for at, (name, keywords, examples) in enumerate(described):
        sense_id = f"{contexts.term}#{at + 1}"
        model.senses.append(
            Sense(sense_id, name, keywords, examples, long_forms[at], concepts.get(name), accuracy[at])
        )
    return model
