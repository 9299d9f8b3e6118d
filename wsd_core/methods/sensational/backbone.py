"""The core of a tree, where a cut can't merely shave off an outlier.

A tree is the component around `root` of a symmetric adjacency matrix.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order


class Slots(NamedTuple):
    nodes: np.ndarray  # in breadth-first order
    parent: np.ndarray
    size: np.ndarray  # of the subtree under each node

    def slot(self, node: np.ndarray, towards: int) -> np.ndarray:
        """Slot[(x, y), x]: how many nodes hang on x. The two slots of an edge add up to the whole tree."""
        return np.where(self.parent[node] == towards, self.size[node], len(self.nodes) - self.size[towards])


def count_slots(tree: csr_array, root: int) -> Slots:
    """Equation 2, from the leaves up."""
    nodes, parent = breadth_first_order(tree, root)
    size, parents = [1] * tree.shape[0], parent.tolist()
    for node in nodes[:0:-1].tolist():
        size[parents[node]] += size[node]
    return Slots(nodes, parent, np.array(size))


def _subtrees(tree: csr_array, slots: Slots, node: int) -> list[tuple[int, int]]:
    """The slot and the root of each subtree that hangs on `node`, biggest first."""
    roots = tree.indices[tree.indptr[node] : tree.indptr[node + 1]]
    return sorted(zip(slots.slot(roots, node).tolist(), roots.tolist(), strict=True), reverse=True)


def _central_node(slots: Slots, rng: np.random.Generator) -> int:
    """An end of the edge whose slots are closest to half the tree; ties are broken at random."""
    children = slots.nodes[1:]
    imbalance = np.abs(2 * slots.size[children] - len(slots.nodes))
    closest = children[imbalance == imbalance.min()]
    return int(rng.choice(np.r_[closest, slots.parent[closest]]))


def find_backbone(tree: csr_array, slots: Slots, threshold: float, rng: np.random.Generator) -> list[int]:
    """The path that follows the biggest subtrees from the centre, until they are smaller than T."""
    if len(slots.nodes) == 1:
        return slots.nodes.tolist()
    backbone = [_central_node(slots, rng)]
    while True:
        on_path = {*backbone[:2], *backbone[-2:]}
        options = [
            (slot, root, end)
            for end in (backbone[0], backbone[-1])
            for slot, root in _subtrees(tree, slots, end)
            if root not in on_path and slot >= threshold
        ]
        if not options:
            return backbone
        slot, root, end = max(options)
        behind = len(slots.nodes) - slot
        if sum(size > behind for size, _ in _subtrees(tree, slots, root)) >= 2:
            backbone = [root]  # The way here isn't one of its two biggest subtrees: start over.
        elif end == backbone[-1]:
            backbone.append(root)
        else:
            backbone.insert(0, root)
