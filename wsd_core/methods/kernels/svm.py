"""Support vector machines, each sense against the rest, on scikit-learn."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import SVC

from wsd_core.errors import InputError
from wsd_core.methods.from_labels import Features, FromLabels, confidence_scale, held_out_scores, require
from wsd_core.methods.kernels.diffusion import Diffusion, check_diffusion
from wsd_core.methods.kernels.kpca import MAX_BASIS, check_gamma, scaled_gamma
from wsd_core.models.classifier import Classifier
from wsd_core.models.kernel_map import KernelMap, kernel_matrix, stored_basis
from wsd_core.models.linear import Linear, prune

BLOCK = 256


def _machines(kernel: np.ndarray, senses: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
    """The dual coefficients, (examples, senses), and the biases."""
    weights, bias = (
        np.zeros((len(senses), senses.max() + 1), np.float32),
        np.zeros(senses.max() + 1, np.float32),
    )
    for sense in range(len(bias)):
        machine = SVC(C=cost, kernel="precomputed").fit(kernel, senses == sense)
        weights[machine.support_, sense], bias[sense] = machine.dual_coef_[0], machine.intercept_[0]
    return weights, bias


class SVM(FromLabels):
    """`gamma` belongs to the RBF kernel. `decay` and `steps` belong to diffusion, over all the documents."""

    def __init__(
        self,
        kernel: Literal["linear", "rbf", "diffusion"] = "linear",
        C: float = 10.0,
        gamma: float = 0.5,
        decay: float = 3.0,
        steps: int = 2,
        features: Features = "weighted words",
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.decay = decay
        self.steps = steps
        self.features = features

    def check_settings(self) -> None:
        require("C", self.C, 0 < self.C <= 1e4, "above 0 and at most 10,000")
        check_gamma(self.gamma)
        check_diffusion(self.decay, self.steps)

    def prepare(self) -> None:
        self.gamma_ = scaled_gamma(self.gamma, self.words_)
        self.diffusion_ = Diffusion(self.words_, self.decay * (self.kernel == "diffusion"), self.steps)

    def _kernel(self, words: csr_array) -> np.ndarray:
        if self.kernel != "diffusion":
            return kernel_matrix(self.kernel, self.gamma_, words, words)
        blocks = (words[start : start + BLOCK].T.toarray("C") for start in range(0, words.shape[0], BLOCK))
        return np.hstack([words @ self.diffusion_(self.diffusion_(block)) for block in blocks])

    def learn(self, documents: np.ndarray, senses: np.ndarray) -> Classifier:
        if len(documents) > MAX_BASIS:
            raise InputError(
                f"svm takes at most {MAX_BASIS:,} labelled documents a term, not {len(documents):,}"
            )
        words = self.words_[documents]
        kernel = self._kernel(words)

        def fit_and_score(rows: np.ndarray, held: np.ndarray) -> np.ndarray:
            weights, bias = _machines(kernel[np.ix_(rows, rows)], senses[rows], self.C)
            return kernel[np.ix_(held, rows)] @ weights + bias

        scale = confidence_scale(*held_out_scores(senses, fit_and_score), usual=2.5)
        weights, bias = (scale * part for part in _machines(kernel, senses, self.C))
        if self.kernel == "rbf":
            support = np.flatnonzero(weights.any(axis=1))
            basis = stored_basis("rbf", self.gamma_, words[support], self.columns_)
            return KernelMap(self.features, basis, weights[support], bias)
        by_stem = self.diffusion_.word_weights(words, weights)
        return Linear(self.features, *prune(self.columns_, by_stem, self.words_.sum(axis=0)), bias)
