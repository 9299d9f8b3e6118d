"""Kernel PCA with the usual kernels, on scikit-learn."""

from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import KernelPCA

from wsd_core.methods.from_labels import Features, require
from wsd_core.methods.kernels.diffusion import CANDIDATES, choose_dimension
from wsd_core.methods.kernels.voting import Voting
from wsd_core.models.kernel_map import BLOCK, kernel_matrix, stored_basis

MAX_BASIS = 5000  # documents in a dense kernel


def check_gamma(gamma: float) -> None:
    require("gamma", gamma, 0 < gamma <= 100, "above 0 and at most 100")


def scaled_gamma(gamma: float, words: csr_array) -> float:
    """`gamma` is relative to a row's mean squared length, so that it suits counts and unit rows alike."""
    return gamma / (float((words.data**2).sum()) / words.shape[0] or 1)


class KPCA(Voting):
    """The polynomial is cubic. Beyond `MAX_BASIS` documents, a random sample of them shapes the kernel."""

    def __init__(
        self,
        kernel: Literal["linear", "poly", "rbf"] = "poly",
        dimensions: int | None = None,
        gamma: float = 0.5,
        neighbours: int = 6,
        sharpness: float = 3.0,
        features: Features = "weighted words",
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.dimensions = dimensions
        self.gamma = gamma
        self.neighbours = neighbours
        self.sharpness = sharpness
        self.features = features
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        check_gamma(self.gamma)

    def prepare(self) -> None:
        words, gamma = self.words_, scaled_gamma(self.gamma, self.words_)
        basis = words[
            np.sort(np.random.default_rng(self.random_state).permutation(words.shape[0])[:MAX_BASIS])
        ]
        kernel = kernel_matrix(self.kernel, gamma, basis, basis)
        rank = min(self.dimensions or CANDIDATES, len(kernel))
        solver = "randomized" if len(kernel) > 4 * rank else "dense"
        pca = KernelPCA(rank, kernel="precomputed", eigen_solver=solver, iterated_power=3)
        pca.set_params(random_state=self.random_state).fit(kernel.astype(np.float64))
        kept = choose_dimension(pca.eigenvalues_.astype(np.float32), self.dimensions, len(kernel))
        weights = pca.eigenvectors_[:, :kept] / np.sqrt(pca.eigenvalues_[:kept])
        self.weights_ = (weights - weights.mean(axis=0)).astype(np.float32)
        self.bias_ = -kernel.mean(axis=0) @ self.weights_
        self.basis_ = stored_basis(self.kernel, gamma, basis, self.columns_)
        blocks = (words[start : start + BLOCK] for start in range(0, words.shape[0], BLOCK))
        projected = [kernel_matrix(self.kernel, gamma, block, basis) @ self.weights_ for block in blocks]
        self.coordinates_ = np.concatenate(projected) + self.bias_

    def projection(self, axes: np.ndarray) -> tuple[dict[str, Any], np.ndarray, np.ndarray]:
        return self.basis_, self.weights_ @ axes, self.bias_ @ axes
