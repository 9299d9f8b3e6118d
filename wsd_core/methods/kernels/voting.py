"""The paper's classifier: nearest neighbours among principal components."""

from typing import Any

import numpy as np

from wsd_core.features.vectors import unit_rows
from wsd_core.methods.from_labels import FromLabels, confidence_scale, held_out_scores, require
from wsd_core.methods.kernels.diffusion import check_dimensions
from wsd_core.models.neighbours import Neighbours, vote_shares


class Voting(FromLabels):
    """A subclass's `prepare` sets `coordinates_`, one row a document. Nearness is the cosine."""

    dimensions: int | None
    neighbours: int
    sharpness: float
    coordinates_: np.ndarray

    def projection(self, axes: np.ndarray) -> tuple[dict[str, Any], np.ndarray, np.ndarray]:
        """The basis, weights and bias of a `KernelMap` that gives a document's coordinates times `axes`."""
        raise NotImplementedError

    def check_settings(self) -> None:
        check_dimensions(self.dimensions)
        require("neighbours", self.neighbours, self.neighbours >= 1, "at least 1")
        require("sharpness", self.sharpness, 0 <= self.sharpness < np.inf, "at least 0")

    def learn(self, documents: np.ndarray, senses: np.ndarray) -> Neighbours:
        points, vote = unit_rows(self.coordinates_[documents]), (self.neighbours, self.sharpness)
        held_out = held_out_scores(
            senses, lambda rows, held: vote_shares(points[held] @ points[rows].T, senses[rows], *vote)
        )
        # Only the span of the labelled points affects a vote, so few labels make a small model.
        axes = np.linalg.qr(points.T)[0]
        stored = (points @ axes).astype(np.float16), senses.astype(np.int16)
        return Neighbours(
            self.features, *self.projection(axes), *stored, *vote, confidence_scale(*held_out, 3)
        )
