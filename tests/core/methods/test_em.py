import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wsd_core.methods.em import ExpectationMaximisation, as_counts, expect, fit_mixture


@given(n=st.integers(2, 300), k=st.integers(1, 5), seed=st.integers(0, 10_000), empty=st.booleans())
def test_the_likelihood_never_falls(n, k, seed, empty):
    rng = np.random.default_rng(seed)
    counts = as_counts(csr_array(rng.normal(size=(n, 12)) * (rng.random((n, 12)) < 0.6)))
    start = np.c_[rng.dirichlet(np.ones(k), n), np.zeros((n, int(empty)))]
    history = fit_mixture(counts, start).log_likelihoods
    assert len(history) > 1
    assert np.diff(history).min() > -1e-10


def test_the_e_step_is_bayes_rule():
    rng = np.random.default_rng(0)
    counts, senses, words = rng.poisson(1, (7, 5)), rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(5), 3)
    joint = np.array([[senses[s] * np.prod(words[s] ** row) for s in range(3)] for row in counts])
    logs, likelihood = expect(csr_array(counts), np.log(senses), np.log(words.T))
    assert np.exp(logs) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    assert likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum())


def test_long_documents_do_not_underflow():
    counts = csr_array([[1e6, 1], [1, 1e6]])
    assert np.exp(fit_mixture(counts, np.eye(2)).log_memberships) == pytest.approx(np.eye(2))


def test_memberships_are_soft_between_senses_and_ordered_as_the_labels():
    vectors = np.array([[0, 1]] * 50 + [[1, 0]] * 51 + [[1, 1]])
    method = ExpectationMaximisation(2).fit(vectors)
    assert method.memberships_.argmax(axis=1).tolist() == method.labels_.tolist()
    assert method.memberships_.sum(axis=1) == pytest.approx(1)
    assert method.memberships_[:-1].max(axis=1).min() > 0.99
    assert method.memberships_[-1].max() < 0.9


def test_restarts_keep_the_likeliest():
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    ends = [ExpectationMaximisation(6, restarts).fit(vectors).log_likelihoods_[-1] for restarts in (1, 3, 9)]
    assert ends[0] <= ends[1] <= ends[2]
    assert ends[0] < ends[2]


@pytest.mark.parametrize(("min_gain", "senses"), [(0.08, 4), (5, 1)])
def test_adds_senses_until_the_likelihood_stops_gaining(min_gain, senses):
    vectors = np.eye(4)[np.arange(400) % 4] + np.random.default_rng(0).normal(0, 0.02, (400, 4))
    assert ExpectationMaximisation(min_gain=min_gain).fit(vectors).memberships_.shape == (400, senses)
