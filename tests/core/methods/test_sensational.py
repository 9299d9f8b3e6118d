from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from wsd_core import Corpus
from wsd_core.evaluation.scores import matched_accuracy
from wsd_core.evaluation.search import induction_score, linear_search
from wsd_core.methods.sensational.backbone import count_slots, find_backbone
from wsd_core.methods.sensational.graph import (
    Edges,
    equation_1,
    inverted_index,
    pruned_edges,
    spanning_forest,
)
from wsd_core.methods.sensational.method import Sensational

COUNTS = arrays(
    np.float32, st.tuples(st.integers(2, 8), st.integers(1, 6)), elements=st.integers(0, 3), fill=st.nothing()
)
FIGURE_2 = [
    (1, 0),
    (1, 7),
    (1, 8),
    (1, 10),
    (10, 9),
    (10, 11),
    (0, 2),
    (2, 3),
    (2, 4),
    (0, 5),
    (0, 6),
    (0, 12),
]


def adjacency(pairs):
    return Edges(*np.array(pairs).T, np.ones(len(pairs))).adjacency(len(pairs) + 1)


def slow_edges(counts, max_documents):
    rare = (counts > 0).sum(axis=0) <= max_documents
    return {
        (a, b): (counts[a] + counts[b]).sum() / float(np.minimum(counts[a], counts[b]).sum())
        for a, b in combinations(range(len(counts)), 2)
        if (counts[a] * counts[b] * rare).any()
    }


def slow_forest_weights(edges, n):
    """Prim's algorithm, once for each component."""
    weights, reached = [], set()
    for root in range(n):
        reached.add(root)
        while leaving := [(w, a, b) for (a, b), w in edges.items() if (a in reached) != (b in reached)]:
            weight, *ends = min(leaving)
            weights.append(weight)
            reached.update(ends)
    return sorted(weights)


@pytest.mark.parametrize("root", range(13))
def test_the_papers_backbone_example(root):
    tree = adjacency(FIGURE_2)
    slots = count_slots(tree, root)
    assert slots.slot(np.array([0, 10, 7]), towards=1).tolist() == [7, 3, 1]
    assert slots.slot(np.array([1]), towards=0).tolist() == [6]
    assert find_backbone(tree, slots, 2, np.random.default_rng(root)) in ([2, 0, 1, 10], [10, 1, 0, 2])


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=25), st.integers(1, 4))
def test_the_backbone_is_a_path_that_ends_where_subtrees_fall_below_t(choices, threshold):
    pairs = [(node + 1, choice % (node + 1)) for node, choice in enumerate(choices)]
    tree = adjacency(pairs)

    def size(node, away):
        return 1 + sum(size(other, node) for other in tree[[node]].indices if other != away)

    backbone = find_backbone(tree, count_slots(tree, 0), threshold, np.random.default_rng(0))
    assert len(set(backbone)) == len(backbone)
    assert all(tree[a, b] for a, b in zip(backbone, backbone[1:], strict=False))  # noqa: RUF007
    for end in (backbone[0], backbone[-1]):
        assert all(size(other, end) < threshold for other in tree[[end]].indices if other not in backbone)


@given(COUNTS, st.integers(2, 8))
def test_edges_and_tree_equal_a_brute_force_version(counts, max_documents):
    bags, expected = csr_array(counts), slow_edges(counts, max_documents)
    edges = pruned_edges(bags, inverted_index(bags, max_documents), equation_1)
    assert {(a, b): weight for a, b, weight in zip(*edges, strict=True)} == pytest.approx(expected)
    forest = spanning_forest(edges, len(counts))
    assert forest.weight.tolist() == pytest.approx(slow_forest_weights(expected, len(counts)))


@given(COUNTS)
def test_the_heaviest_cut_has_the_widest_margin_of_any_split(counts):
    edges = slow_edges(counts, 20)
    assume(len(slow_forest_weights(edges, len(counts))) == len(counts) - 1 and (counts != counts[0]).any())

    def margin(sides):
        return min(weight for (a, b), weight in edges.items() if sides[a] != sides[b])

    method = Sensational(cut="heaviest")
    clusters = method.cluster_bags(csr_array(counts))
    widest = max(margin(sides) for sides in product((0, 1), repeat=len(counts)) if len(set(sides)) == 2)
    assert margin(clusters) == pytest.approx(widest) == method.margin_


def topics(n_topics, size=25, shared="common"):
    """Documents that draw on their own topic's words, and all have the `shared` ones."""
    rng = np.random.default_rng(0)
    words = [
        [f"t{topic}w{word}" for word in rng.choice(20, 8, replace=False)]
        for topic in range(n_topics)
        for _ in range(size)
    ]
    texts = [f"PD {' '.join(own)} {shared * (at % size < 3)}" for at, own in enumerate(words)]
    return texts, np.arange(n_topics).repeat(size)


@pytest.mark.parametrize("shared", ["common", ""])
@pytest.mark.parametrize("k", [2, 3])
def test_repeated_cuts_find_k_topics_whether_or_not_the_graph_is_connected(k, shared):
    texts, gold = topics(k, shared=shared)
    assert matched_accuracy(gold, Sensational(senses=k).fit_predict(Corpus(texts).contexts("PD"))) == 1


def test_the_backbone_ignores_an_outlier_that_the_plain_cut_shaves_off():
    texts, gold = topics(2)
    contexts = Corpus([*texts, "PD t0w1 " + " ".join(f"far{n}" for n in range(90))]).contexts("PD")
    assert np.bincount(Sensational(cut="heaviest").fit_predict(contexts)).tolist() == [50, 1]
    assert matched_accuracy(np.r_[gold, 0], Sensational().fit_predict(contexts)) == 1


def test_a_document_outside_the_graph_joins_its_closest_sense():
    texts, _ = topics(2)
    texts = [text + " everywhere" * (at >= 25) for at, text in enumerate(texts)]
    clusters = Sensational().fit_predict(Corpus([*texts, "PD everywhere"]).contexts("PD"))
    assert clusters[-1] == clusters[30] != clusters[0]


def test_the_distance_can_be_replaced():
    texts, _ = topics(1, size=12)
    contexts = Corpus(texts).contexts("PD")

    def across_five(bags, first, second):
        return abs(first - second) + 100.0 * ((first < 5) != (second < 5))

    assert Sensational(distance=across_five).fit_predict(contexts).tolist() == [1] * 5 + [0] * 7


def test_t_is_trained_by_linear_search():
    texts, gold = topics(2)
    contexts = Corpus(texts[:31]).contexts("PD")
    search = linear_search(Sensational(), "threshold", [0.4, 0.1], induction_score([(contexts, gold[:31])]))
    assert search.best == 0.1
    assert dict(search.scores)[0.4] < dict(search.scores)[0.1] == 1
