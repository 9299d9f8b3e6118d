import numpy as np
import pytest
from dense_dkpca import dense_coordinates, dense_kernel
from hypothesis import given
from hypothesis import strategies as st
from made_up_term import made_up
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from wsd_core.methods.kernels.diffusion import Diffusion, DiffusionKernelPCA, choose_dimension
from wsd_core.models.kernel_map import kernel_matrix


def counts(seed, documents, words):
    matrix = np.random.default_rng(seed).poisson(0.5, (documents, words)).astype(float)
    matrix[0, 0] += 1
    return matrix


def rate(words, decay, binary=False):
    return decay / np.linalg.norm((words != 0) if binary else words, 2) ** 2


@given(
    st.integers(0, 99),
    st.integers(1, 15),
    st.integers(1, 15),
    st.floats(0, 4),
    st.integers(0, 3),
    st.booleans(),
)
def test_kernel_and_coordinates_equal_the_dense_ones(seed, m, n, decay, steps, binary):
    words = counts(seed, m, n)
    expected, sparse = dense_kernel(words, rate(words, decay, binary), steps, binary), csr_array(words)
    kernel = sparse @ Diffusion(sparse, decay, steps, binary).word_weights(sparse, np.eye(m))
    np.testing.assert_allclose(kernel, expected, rtol=1e-6, atol=1e-8)
    found = DiffusionKernelPCA(m, decay, steps, binary).fit_transform(sparse)
    dense = dense_coordinates(expected, m)[1]
    np.testing.assert_allclose(found @ found.T, dense @ dense.T, atol=1e-6 * expected.max())


def test_low_rank_solver_finds_the_leading_components():
    rng = np.random.default_rng(0)
    words = rng.poisson(rng.gamma(0.3, 2, (6, 200))[rng.integers(6, size=400)]).astype(float)
    values, dense = dense_coordinates(dense_kernel(words, rate(words, 1), 2), 5)
    pca = DiffusionKernelPCA(5).fit(csr_array(words))
    np.testing.assert_allclose(pca.eigenvalues_, values, rtol=1e-6)
    np.testing.assert_allclose(np.abs(pca.transform(words)), np.abs(dense), atol=1e-3)
    np.testing.assert_allclose(pca.transform(words[:3]), pca.transform(words)[:3])


def test_dimension_follows_the_eigenvalues():
    assert choose_dimension(np.array([5.0, 4, 0.5, 0.5]), None, 100) == 2
    assert choose_dimension(np.ones(50), None, 50) == 12
    assert choose_dimension(np.array([5.0, 4, 0.5, 1e-18]), 10, 100) == 3


def test_is_a_scikit_learn_transformer():
    check_estimator(DiffusionKernelPCA(), on_skip=None)
    pipeline = make_pipeline(TfidfVectorizer(), DiffusionKernelPCA(3), KNeighborsClassifier(6))
    assert pipeline.fit(*made_up()).score(*made_up(seed=1)) > 0.9


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_stored_kernels_are_scikit_learns(kernel):
    rows, basis = counts(0, 5, 9), counts(1, 7, 9)
    expected = pairwise_kernels(rows, basis, kernel, filter_params=True, gamma=0.3)
    np.testing.assert_allclose(kernel_matrix(kernel, 0.3, csr_array(rows), csr_array(basis)), expected)
