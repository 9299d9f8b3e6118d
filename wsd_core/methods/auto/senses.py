"""Choose the discourses to compare, and sort them into senses."""

from typing import NamedTuple

import numpy as np

from wsd_core.methods.auto.anchors import Anchors
from wsd_core.methods.auto.induction import THRESHOLD, Induction
from wsd_core.methods.auto.same_sense import Evidence, trained_judge
from wsd_core.methods.auto.self_training import looks_random, self_train
from wsd_core.methods.auto.similarity import one_hot
from wsd_core.sampling import lowest_ranks

MAX_COMPARED = 4000  # Memory goes with its square.
EXAMPLES_PER_ANCHOR = 6
DOUBT = 0.5  # how much of the doubt about a merge or a split turns into misplaced documents


class Core(NamedTuple):
    """The discourses that are compared with each other, and what is known of each."""

    rows: np.ndarray
    random: np.ndarray  # in the random sample, rather than added to it
    labelled: np.ndarray
    defined: np.ndarray
    anchor: np.ndarray


class Senses(NamedTuple):
    members: np.ndarray  # (core, senses), soft where labels allow it; the user's senses first, then by size
    trust: np.ndarray  # by sense


def choose_core(anchors: Anchors, labelled: np.ndarray, added: np.ndarray, size: int) -> Core:
    """The first of the sample, with the labelled ones and a few of each anchor.

    A document that defines the term in a way of its own would teach the wrong sense, and stays out.
    """
    anchored = np.flatnonzero(anchors.of_discourse >= 0)
    random = ((anchors.of_discourse >= 0) | ~anchors.defined) & ~added
    random &= np.cumsum(random) <= min(size, MAX_COMPARED)
    chosen = random | labelled & (np.cumsum(labelled) <= MAX_COMPARED // 2)
    chosen[anchored[lowest_ranks(anchors.of_discourse[anchored], anchored, EXAMPLES_PER_ANCHOR)]] = True
    chosen[0] |= not chosen.any()
    columns = (
        random,
        labelled & (anchors.of_discourse >= 0) & (anchors.of_discourse < anchors.n_named),
        anchors.defined,
        anchors.of_discourse,
    )
    return Core(np.flatnonzero(chosen), *[column[chosen] for column in columns])


def _sense_numbers(clusters: np.ndarray, core: Core, n_named: int) -> np.ndarray:
    sense = np.full(clusters.max() + 1, -1)
    named = (core.anchor >= 0) & (core.anchor < n_named)
    sense[clusters[named]] = core.anchor[named]
    others = np.argsort(-np.bincount(clusters, core.random), kind="stable")
    others = others[sense[others] < 0]
    sense[others] = n_named + np.arange(len(others))
    return sense


def find_senses(evidence: Evidence, core: Core, anchors: Anchors, n_senses: int | None, seed: int) -> Senses:
    """A sense that the user didn't name needs more evidence, above all if the labels are a random sample."""
    is_random = looks_random(evidence.similarity, core.anchor, core.labelled)
    threshold = -7 if is_random else -3 if anchors.n_named > 1 else THRESHOLD
    present, dense = np.unique(np.r_[-1, core.anchor], return_inverse=True)
    synonymy = anchors.synonymy()[np.ix_(present[1:], present[1:])]
    induction = Induction(evidence, dense[1:] - 1, synonymy, trained_judge(), n_senses, threshold)
    clusters, doubt = induction.run(np.random.default_rng(seed))
    members = one_hot(clusters, clusters.max() + 1)
    if len(np.unique(core.anchor[core.labelled])) > 1:
        members = self_train(evidence.similarity, clusters, core.anchor >= 0, core.labelled & is_random)
        doubt = np.zeros_like(doubt)
    numbers = _sense_numbers(clusters, core, anchors.n_named)
    members = members @ one_hot(numbers, max(numbers.max() + 1, anchors.n_named))
    free = core.anchor < 0
    return Senses(members, (1 - DOUBT * (doubt * free) @ members / (free @ members + 1)).astype(np.float32))
