from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import is_valid_linkage

from wsd_core.errors import InputError
from wsd_core.methods.agglomerative import Agglomerative, build_hierarchy, cut_hierarchy
from wsd_core.methods.points import directions

links = pytest.mark.parametrize("link", ["single", "complete", "group-average"])


def similarity(vectors, first, second, link):
    if link == "group-average":
        return np.mean([vectors[i] @ vectors[j] for i, j in combinations(first + second, 2)])
    return (max if link == "single" else min)(vectors[i] @ vectors[j] for i in first for j in second)


@links
@given(n=st.integers(2, 14), seed=st.integers(0, 10_000), ties=st.booleans())
def test_each_merge_is_the_best_by_brute_force(link, n, seed, ties):
    rng = np.random.default_rng(seed)
    vectors = directions(rng.choice([-1, 1, 2], (n, 2)) if ties else rng.normal(size=(n, 4)))
    merges, clusters = build_hierarchy(vectors, link), {at: [at] for at in range(n)}
    assert is_valid_linkage(merges)
    for step, (a, b, height, size) in enumerate(merges):
        best = max(similarity(vectors, *pair, link) for pair in combinations(clusters.values(), 2))
        first, second = clusters.pop(a), clusters.pop(b)
        assert similarity(vectors, first, second, link) == pytest.approx(best, abs=1e-9)
        assert (1 - height, size) == pytest.approx((best, len(first + second)), abs=1e-9)
        clusters[n + step] = first + second
        if height > 0:
            cut = cut_hierarchy(merges, len(clusters))
            parts = [np.flatnonzero(cut == at).tolist() for at in set(cut)]
            assert sorted(parts) == sorted(map(sorted, clusters.values()))


@links
def test_ties_still_give_k_clusters(link):
    assert Agglomerative(3, link).fit_predict(np.eye(6)).max() == 2


@links
def test_a_cut_equals_a_fit_at_that_level(link):
    vectors = np.random.default_rng(0).normal(size=(40, 5))
    method = Agglomerative(3, link).fit(vectors)
    for senses in (1, 3, 7, 99):
        assert method.cut(senses).tolist() == Agglomerative(senses, link).fit_predict(vectors).tolist()
    with pytest.raises(InputError, match="at least 1"):
        method.cut(0)
