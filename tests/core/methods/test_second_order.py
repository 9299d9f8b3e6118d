import numpy as np
import pytest
from scipy.sparse import csr_array

from wsd_core.features.vectors import unit_rows
from wsd_core.methods.second_order import SecondOrder, word_vectors


def test_word_vectors_agree_with_the_svd_of_the_co_occurrence_matrix():
    words = np.random.default_rng(0).poisson(1, (40, 15)).astype(np.float32)
    left, strengths, _ = np.linalg.svd(words.T @ words)
    slow, fast = unit_rows(left[:, :4] * strengths[:4]), word_vectors(csr_array(words), 4, seed=0)
    assert fast @ fast.T == pytest.approx(slow @ slow.T, abs=1e-3)


def test_contexts_with_no_word_in_common_meet_through_their_words_company():
    company = [[1, 1, 0, 0], [0, 0, 1, 1]]
    labels = SecondOrder(2).fit_predict(np.r_[company, np.eye(4).repeat(5, axis=0)])
    assert labels[2:].tolist() == [labels[0]] * 10 + [labels[1]] * 10
    assert labels[0] != labels[1]
