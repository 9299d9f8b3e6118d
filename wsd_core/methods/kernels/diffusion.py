"""The semantic diffusion kernel K = D S Sᵀ Dᵀ and its principal components, for any document-word matrix D.

S is a polynomial in G = MᵀM, so it acts on a block of vectors by sparse products. G and S are never formed.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.linalg import eigh, lu, qr
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from wsd_core.methods.from_labels import require

CANDIDATES = 128  # the leading eigenvalues that a dimension is chosen from
KEPT_SHARE = 0.8  # of their sum
OVERSAMPLING, ROUNDS = 32, 4


def check_diffusion(decay: float, steps: int) -> None:
    require("decay", decay, 0 <= decay <= 20, "from 0 to 20")
    require("steps", steps, 0 <= steps <= 10, "from 0 to 10")


def check_dimensions(dimensions: int | None) -> None:
    require("dimensions", dimensions, dimensions is None or dimensions >= 1, "at least 1")


def _largest_eigenvalue(matrix: csr_array) -> float:
    """Of MᵀM."""
    if min(matrix.shape) == 1 or not matrix.data.any():
        return float((matrix.data**2).sum())
    start = np.random.default_rng(0).random(min(matrix.shape))
    return float(svds(matrix.astype(np.float64), k=1, v0=start, return_singular_vectors=False)[0] ** 2)


class Diffusion:
    """S, the Taylor sum of exp(λG/2) up to the power `steps`. M is D, or with `binary` its pattern.

    G's largest eigenvalue grows with the number of documents, so λ is `decay` divided by it.
    """

    def __init__(self, words: csr_array, decay: float, steps: int, binary: bool = False) -> None:
        self.graph = (words != 0).astype(words.dtype) if binary else words
        self.rate = decay / (_largest_eigenvalue(self.graph) or 1)
        self.steps = steps if decay else 0

    def __call__(self, block: np.ndarray) -> np.ndarray:
        """S times a (words, anything) block, by Horner's rule."""
        total = block
        for power in range(self.steps, 0, -1):
            total = self.graph.T @ (self.graph @ total * (self.rate / 2 / power))
            total += block
        return total

    def word_weights(self, words: csr_array, coefficients: np.ndarray) -> np.ndarray:
        """S Sᵀ Dᵀ A. Any row of words times it gives that row's kernel with D, times A."""
        return self(self(words.T @ coefficients))


def leading_eigenpairs(
    multiply: Callable[[np.ndarray], np.ndarray], size: int, rank: int, dtype: np.dtype, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of a positive semi-definite operator, by subspace iteration; exact if the block spans the space."""
    if size <= 2 * (rank + OVERSAMPLING):
        basis = np.eye(size, dtype=dtype)
    else:
        basis = np.random.default_rng(seed).standard_normal((size, rank + OVERSAMPLING)).astype(dtype)
        for _ in range(ROUNDS - 1):
            basis = lu(multiply(basis), permute_l=True)[0]
        basis = qr(multiply(basis), mode="economic")[0]
    values, vectors = eigh(basis.T @ multiply(basis))
    return values[::-1][:rank], svd_flip(basis @ vectors[:, ::-1][:, :rank], None)[0]


def choose_dimension(eigenvalues: np.ndarray, dimensions: int | None, n_documents: int) -> int:
    """As given, or the fewest that hold `KEPT_SHARE` of the sum; never one that is only rounding error.

    Few documents have nearly equal eigenvalues, where that share would keep mostly noise: hence the cap.
    """
    real = eigenvalues[eigenvalues > max(eigenvalues[0], 1e-6) * 1000 * np.finfo(eigenvalues.dtype).eps]
    enough = int(np.searchsorted(real.cumsum(), KEPT_SHARE * real.sum())) + 1
    return min(dimensions or min(enough, 10 + n_documents // 25), len(real))


class DiffusionKernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from rows of word weights to the paper's coordinates, W Λ^½.

    After `fit`: `eigenvalues_` of the centred kernel, and `components_` and `offset_` for new rows.
    """

    def __init__(
        self,
        dimensions: int | None = None,
        decay: float = 1.0,
        steps: int = 2,
        binary: bool = False,
        random_state: int = 0,
    ) -> None:
        self.dimensions = dimensions
        self.decay = decay
        self.steps = steps
        self.binary = binary
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _rows(self, X: Any, reset: bool) -> csr_array:
        return csr_array(
            validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32])
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        check_diffusion(self.decay, self.steps)
        check_dimensions(self.dimensions)
        words = self._rows(X, reset=True)
        diffusion = Diffusion(words, self.decay, self.steps, self.binary)

        def centred_kernel(block: np.ndarray) -> np.ndarray:
            """J K J times the block, where J = I − 11ᵀ/m."""
            product = words @ diffusion.word_weights(words, block - block.mean(axis=0))
            return product - product.mean(axis=0)

        rank = self.dimensions or CANDIDATES
        values, vectors = leading_eigenpairs(
            centred_kernel, words.shape[0], rank, words.dtype, self.random_state
        )
        kept = self._n_features_out = choose_dimension(values, self.dimensions, len(vectors))
        self.eigenvalues_ = values[:kept]
        normalised = vectors[:, :kept] / np.sqrt(self.eigenvalues_)
        self.components_ = diffusion.word_weights(words, normalised - normalised.mean(axis=0)).T
        self.offset_ = self.components_ @ words.mean(axis=0)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._rows(X, reset=False) @ self.components_.T - self.offset_
