"""Keep a sense's id from one fit to the next, and never give a retired id to another sense."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from pydantic import BaseModel
from scipy.optimize import linear_sum_assignment

from wsd_core.features.contexts import Contexts
from wsd_core.models.model import Model

# The sample's first documents. Those have the lowest ranks, so a larger corpus's sample has them too.
ANCHORS = 200
ENOUGH_ANCHORS = 5  # With fewer, a sense's keywords may speak for it.


class Trace(BaseModel):
    """What a sense can be recognised by."""

    sense_id: str = ""
    names: list[str]  # from the user or from definitions; a name made of keywords proves nothing
    keywords: list[str]
    anchors: list[int] = []  # hashes of the ids of documents that have this sense


class Lineage(BaseModel):
    """One term's senses at its last fit, and how many ids it has ever had."""

    issued: int = 0
    senses: list[Trace] = []


def _senses_by_document(model: Model, contexts: Contexts, known: list[int]) -> dict[int, int]:
    """The sense of the first mention in each of the first documents, and in each that is `known`."""
    hashes = (contexts.documents.id_hashes[contexts.mentions.doc] >> np.uint64(24)).astype(np.int64)
    wanted = (contexts.discourse < ANCHORS) | np.isin(hashes, known)
    some = contexts if wanted.all() else contexts.take(wanted)
    firsts = some.discourse_starts[:-1]
    return dict(zip(hashes[wanted][firsts].tolist(), model.tag(some).sense[firsts].tolist(), strict=True))


def _likeness(old: Sequence[Trace], new: Sequence[Trace], placed: dict[int, int]) -> np.ndarray:
    """Positive where two senses may be one. A shared name outweighs documents, and documents keywords."""
    shared = np.zeros((len(old), len(new)))
    for row, trace in enumerate(old):
        for column, n in Counter(placed[anchor] for anchor in trace.anchors if anchor in placed).items():
            shared[row, column] = n
    larger = np.maximum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0, keepdims=True))
    likeness = 2.0 * (2 * shared > larger)  # most of each one's documents
    for row, column in np.ndindex(likeness.shape):
        before, after = old[row], new[column]
        if names := set(before.names) & set(after.names):
            likeness[row, column] += 4 + 4 * (after.names[0] in names)
        if shared[row].sum() < ENOUGH_ANCHORS:
            common = len(set(before.keywords) & set(after.keywords)) / max(len(before.keywords), 1)
            likeness[row, column] += common * (common >= 0.5)
    return likeness


def keep_ids(model: Model, contexts: Contexts, given_names: Collection[str], earlier: Lineage) -> Lineage:
    """Set the ids of a model that was just fitted on `contexts`, whose documents are in order of rank."""
    placed = _senses_by_document(model, contexts, [a for trace in earlier.senses for a in trace.anchors])
    traces = [
        Trace(
            names=[sense.name] * (sense.name in given_names) + sense.long_forms[:5], keywords=sense.keywords
        )
        for sense in model.senses
    ]
    for anchor, sense in list(placed.items())[:ANCHORS]:
        traces[sense].anchors.append(anchor)
    likeness = _likeness(earlier.senses, traces, placed)
    for row, column in zip(*linear_sum_assignment(likeness, maximize=True), strict=True):
        if likeness[row, column] > 0:
            traces[column].sense_id = earlier.senses[row].sense_id
    issued = earlier.issued
    for trace, fitted in zip(traces, model.senses, strict=True):
        if not trace.sense_id:
            issued += 1
            trace.sense_id = f"{model.term}#{issued}"
        fitted.sense_id = trace.sense_id
    return Lineage(issued=issued, senses=traces)
