"""Multinomial naive Bayes over the labelled documents."""

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from wsd_core.methods.from_labels import Features, FromLabels, confidence_scale, held_out_scores, require
from wsd_core.models.linear import Linear, prune


class NaiveBayes(FromLabels):
    """`smoothing` is added to every word's count in every sense, in units of a word's mean weight."""

    def __init__(self, smoothing: float = 0.3, features: Features = "weighted words") -> None:
        self.smoothing = smoothing
        self.features = features

    def check_settings(self) -> None:
        require("smoothing", self.smoothing, 0 < self.smoothing < np.inf, "above 0")

    def learn(self, documents: np.ndarray, senses: np.ndarray) -> Linear:
        # Rows of unit length would count as a few words, and the prior would drown them.
        unit = float(self.words_.data.mean()) if self.words_.nnz else 1.0
        counts = self.words_[documents] / unit

        def fitted(rows: np.ndarray | slice) -> MultinomialNB:
            return MultinomialNB(alpha=self.smoothing).fit(counts[rows], senses[rows])

        held_out = held_out_scores(
            senses, lambda rows, held: fitted(rows).predict_joint_log_proba(counts[held])
        )
        scale, model = confidence_scale(*held_out, usual=0.2), fitted(slice(None))
        weights = prune(self.columns_, model.feature_log_prob_.T * scale / unit, self.words_.sum(axis=0))
        return Linear(self.features, *weights, (scale * model.class_log_prior_).astype(np.float32))
