"""Diffusion Kernel PCA exactly as the paper writes it, with dense matrices."""

from math import factorial

import numpy as np


def dense_kernel(words, rate, steps, binary=False):
    graph = (words != 0).astype(words.dtype) if binary else words
    g = graph.T @ graph
    s = np.eye(len(g), dtype=g.dtype)
    for power in range(1, steps + 1):
        s += (rate / 2) ** power / factorial(power) * np.linalg.matrix_power(g, power)
    diffused = words @ s
    return diffused @ diffused.T


def dense_coordinates(kernel, dimensions):
    """The eigenvalues of the centred kernel, and W Λ^½."""
    centring = np.eye(len(kernel), dtype=kernel.dtype) - 1 / len(kernel)
    values, vectors = np.linalg.eigh(centring @ kernel @ centring)
    values, vectors = values[::-1][:dimensions], vectors[:, ::-1][:, :dimensions]
    return values, vectors * np.sqrt(np.maximum(values, 0))
