"""Diffusion Kernel PCA as a method: every document shapes the kernel, and the labelled ones vote."""

from typing import Any

import numpy as np

from wsd_core.methods.from_labels import Features
from wsd_core.methods.kernels.diffusion import DiffusionKernelPCA, check_diffusion
from wsd_core.methods.kernels.voting import Voting

MAX_STEMS = 3000


class DKPCA(Voting):
    """`decay`, `steps` and `binary` are those of `Diffusion`. After `fit`, `pca_` is the transformer."""

    def __init__(
        self,
        dimensions: int | None = None,
        decay: float = 1.0,
        steps: int = 2,
        binary: bool = False,
        neighbours: int = 6,
        sharpness: float = 3.0,
        features: Features = "weighted words",
        random_state: int = 0,
    ) -> None:
        self.dimensions = dimensions
        self.decay = decay
        self.steps = steps
        self.binary = binary
        self.neighbours = neighbours
        self.sharpness = sharpness
        self.features = features
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        check_diffusion(self.decay, self.steps)

    def prepare(self) -> None:
        self.pca_ = DiffusionKernelPCA(
            self.dimensions, self.decay, self.steps, self.binary, self.random_state
        )
        self.coordinates_ = self.pca_.fit_transform(self.words_)

    def projection(self, axes: np.ndarray) -> tuple[dict[str, Any], np.ndarray, np.ndarray]:
        weights, usage = self.pca_.components_.T @ axes, self.words_.mean(axis=0)
        kept = np.sort(np.argsort(-np.linalg.norm(weights, axis=1) * usage, kind="stable")[:MAX_STEMS])
        weights = weights[kept] / (
            np.abs(weights).max(initial=0) or 1
        )  # Votes ignore scale; float16 doesn't.
        bias = -(usage[kept] @ weights).astype(np.float32)
        return {"stems": self.columns_[kept].astype(np.int32)}, weights.astype(np.float16), bias
