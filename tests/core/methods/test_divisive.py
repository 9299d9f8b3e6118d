from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.methods.divisive import Divisive, coherence
from wsd_core.methods.points import directions

MEASURES = {"single": max, "complete": min, "group-average": np.mean}


def slow_coherence(vectors, measure):
    return MEASURES[measure]([a @ b for a, b in combinations(vectors, 2)] or [np.inf])


@pytest.mark.parametrize("measure", MEASURES)
@given(n=st.integers(1, 12), seed=st.integers(0, 10_000))
def test_coherence_agrees_with_all_pairs(measure, n, seed):
    vectors = directions(np.random.default_rng(seed).normal(size=(n, 3)))
    assert coherence(vectors, measure) == pytest.approx(slow_coherence(vectors, measure))


@pytest.mark.parametrize("measure", MEASURES)
def test_each_step_splits_the_least_coherent_cluster_and_no_other(measure):
    vectors = directions(np.random.default_rng(0).normal(size=(50, 4)))
    levels = [Divisive(k, measure, restarts=2).fit_predict(vectors) for k in range(1, 9)]
    for k, coarser in enumerate(levels[:-1], 1):
        loosest = min(range(k), key=lambda at: slow_coherence(vectors[coarser == at], measure))
        parts = [len(set(levels[k][coarser == at])) for at in range(k)]
        assert parts == [1 + (at == loosest) for at in range(k)]
