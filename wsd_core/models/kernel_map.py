"""The kernel stored form: a document's kernel with stored documents, times weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wsd_core.features.contexts import Contexts
from wsd_core.models.classifier import Classifier, softmax
from wsd_core.models.linear import FEATURES, SparseWeights

BLOCK = 1024  # documents compared at a time


def kernel_matrix(kernel: str, gamma: float, rows: csr_array, basis: csr_array) -> np.ndarray:
    """scikit-learn's "linear", "poly" and "rbf", which tagging can't wait to import."""
    products = (rows @ basis.T).toarray()
    if kernel == "linear":
        return products
    if kernel == "poly":
        return (gamma * products + 1) ** 3
    return np.exp(gamma * (2 * products - rows.power(2).sum(axis=1)[:, None] - basis.power(2).sum(axis=1)))


def stored_basis(kernel: str, gamma: float, words: csr_array, columns: np.ndarray) -> dict[str, Any]:
    """For `KernelMap.basis`. The columns of `words` stand for the stems `columns`."""
    rows = [words.data.astype(np.float16), columns[words.indices].astype(np.int32), words.indptr]
    return {"kernel": kernel, "gamma": gamma, "rows": rows}


@dataclass(eq=False)
class KernelMap(Classifier):
    """By itself, a softmax over its outputs: a kernel SVM."""

    features: str  # a key of `FEATURES`
    basis: dict[str, Any]  # from `stored_basis`; or {"stems": ...}, if the weights apply to stems directly
    weights: np.ndarray  # (basis, outputs)
    bias: np.ndarray

    @cached_property
    def _by_stem(self) -> SparseWeights:
        return SparseWeights(self.basis["stems"], self.weights)

    def outputs(self, words: csr_array) -> np.ndarray:
        if "stems" in self.basis:
            return self._by_stem(words) + self.bias
        values, stems, starts = self.basis["rows"]
        basis = csr_array(
            (values.astype(np.float32), stems.copy(), starts.copy()), (len(starts) - 1, words.shape[1])
        )
        return (
            kernel_matrix(self.basis["kernel"], self.basis["gamma"], words, basis) @ self.weights + self.bias
        )

    def scores(self, words: csr_array) -> np.ndarray:
        return self.outputs(words)

    def probabilities(self, contexts: Contexts) -> np.ndarray:
        words = FEATURES[self.features](contexts)
        blocks = (words[start : start + BLOCK] for start in range(0, max(words.shape[0], 1), BLOCK))
        scores = np.concatenate([self.scores(block) for block in blocks])
        return softmax(scores)[contexts.discourse]
