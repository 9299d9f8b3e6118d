"""A small picture of a term's documents, drawn while they are at hand and stored with the model."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import topics
from wsd_core.features.words import weighted_words
from wsd_core.methods.base import Method
from wsd_core.models.model import MentionMap

if TYPE_CHECKING:
    from wsd_core.methods.sensational.graph import Edges

MAX_POINTS, MAX_BACKBONE = 200, 60


def draw_map(contexts: Contexts, senses: np.ndarray, method: Method) -> MentionMap:
    """One point a document, in its first mention's sense. A sample's first documents are a random few."""
    tree = getattr(method, "tree_", None)
    first = contexts.discourse_starts[:-1]
    if tree is not None and len(tree.first):
        shown, places, links = _tree(tree, method.backbone_, method.cuts_, len(first))
    else:
        shown, links = np.arange(min(len(first), MAX_POINTS)), {}
        places = _plane(contexts.take(contexts.discourse < MAX_POINTS), senses[first[shown]])
    low, extent = places.min(axis=0), np.ptp(places, axis=0)
    x, y = np.where(extent > 1e-6, (places - low) / np.maximum(extent, 1e-6), 0.5).T
    return {
        "doc_id": contexts.documents.ids.take(contexts.mentions.doc[first[shown]]).to_pylist(),
        "sense": senses[first[shown]].astype(np.int16),
        "x": np.rint(999 * x).astype(np.int16),
        "y": np.rint(999 * y).astype(np.int16),
        **{name: np.array(points, np.int16) for name, points in links.items()},
    }


def _plane(contexts: Contexts, senses: np.ndarray) -> np.ndarray:
    """The documents' topics on two axes: the principal ones, once the senses' centres are given more say."""
    points = topics(weighted_words(contexts), contexts.vocabulary)
    if min(points.shape) < 2:
        return np.zeros((len(points), 2))
    points -= points.mean(axis=0)
    members = (senses[:, None] == np.unique(senses)).astype(np.float32)
    stretched = points + 2 * (members / members.sum(axis=0)) @ (members.T @ points)
    axes = np.random.default_rng(0).standard_normal((points.shape[1], 2), np.float32)
    for _ in range(5):
        axes = np.linalg.qr(stretched.T @ (stretched @ axes))[0]
    return points @ axes


def _tree(
    tree: "Edges", backbone: list[int], cuts: list[int], n_nodes: int
) -> tuple[np.ndarray, np.ndarray, dict[str, list[int]]]:
    """The nodes shown, their places and their links. Each hangs from its nearest ancestor that is shown."""
    path = backbone or [int(tree.first[0])]
    order, parents = breadth_first_order(tree.adjacency(n_nodes), path[0])
    cut_off = np.where(parents[tree.first] == tree.second, tree.first, tree.second)[cuts]
    spine = path[:: 1 + len(path) // MAX_BACKBONE] + path[-1:]
    shown = order[np.isin(order, np.r_[np.sort(order)[:MAX_POINTS], spine, cut_off, parents[cut_off]])]
    point = {node: at for at, node in enumerate(shown.tolist())}
    nearest = point | {int(parents[path[0]]): -1}
    for node, above in zip(order.tolist(), parents[order].tolist(), strict=True):
        nearest.setdefault(node, nearest[above])
    parent = [nearest[above] for above in parents[shown].tolist()]
    on_path = [point[node] for node in path if node in point]
    links = {"parent": parent, "backbone": on_path, "cuts": [point[node] for node in cut_off.tolist()]}
    return shown, _fishbone(parent, on_path), links


def _fishbone(parent: list[int], backbone: list[int]) -> np.ndarray:
    """The backbone runs from left to right, and the branches take turns above and below it.

    Parents must come before their children. Each point has a column for every leaf below it.
    """
    branches = sorted(set(range(len(parent))) - set(backbone))
    leaves = [0] * len(parent)
    for node in reversed(branches):
        leaves[node] = max(leaves[node], 1)
        leaves[parent[node]] += leaves[node]
    widths = np.maximum(leaves, 1)
    free, depth, turn = np.zeros(len(parent)), np.zeros(len(parent)), 1
    free[backbone] = np.cumsum(widths[backbone]) - widths[backbone]
    x = free + widths / 2
    for node in branches:
        above = parent[node]
        free[node], x[node] = free[above], free[above] + widths[node] / 2
        free[above] += widths[node]
        if depth[above] == 0:
            turn = -turn
        depth[node] = depth[above] + (np.sign(depth[above]) or turn)
    return np.column_stack([x, np.sign(depth) * np.abs(depth) ** 0.7])
