import numpy as np
import pytest

from wsd_core import Corpus
from wsd_core.fitting import fit_term
from wsd_core.methods.registry import make_method
from wsd_core.models.storage import pack_model, unpack_model
from wsd_core.report.maps import MAX_BACKBONE, MAX_POINTS


@pytest.fixture(scope="module")
def contexts():
    rng = np.random.default_rng(0)
    words = [[f"{topic}{n}" for n in range(150)] for topic in "ab"]
    return Corpus([" ".join(["PD", *rng.choice(words[n % 2], 8), "PD"]) for n in range(500)]).contexts("PD")


def test_the_tree_shown_is_the_fitted_tree_with_nodes_left_out(contexts):
    method = make_method("sensational", 3, 0)
    shown = unpack_model(pack_model(fit_term(contexts, method)), 0).map
    node, parent = np.array(shown["doc_id"], int), shown["parent"]
    assert MAX_POINTS <= len(node) <= MAX_POINTS + MAX_BACKBONE + 5
    assert parent[0] == -1 and all(0 <= parent[at] < at for at in range(1, len(node)))
    assert np.array_equal(shown["sense"], method.labels_[2 * node])
    cut = method.tree_.take(method.cuts_)
    assert [{node[at], node[parent[at]]} for at in shown["cuts"]] == list(
        map(set, zip(*cut[:2], strict=True))
    )
    changes = [at for at in range(1, len(node)) if shown["sense"][at] != shown["sense"][parent[at]]]
    assert changes == sorted(shown["cuts"])
    backbone = shown["backbone"]
    assert node[backbone[[0, -1]]].tolist() == [method.backbone_[0], method.backbone_[-1]]
    assert np.array_equal(parent[backbone[1:]], backbone[:-1])
    assert len(set(shown["y"][backbone])) == 1 and (np.diff(shown["x"][backbone]) > 0).all()


def test_a_plane_sets_the_senses_apart_in_a_few_kilobytes(contexts):
    model = fit_term(contexts, make_method("kmeans", 2, 0))
    shown, size = model.map, pack_model(model).nbytes
    assert len(shown["x"]) == MAX_POINTS and "parent" not in shown
    assert np.mean((shown["x"] > 500) == shown["sense"]) in (0, 1)
    model.map = {}
    assert size - pack_model(model).nbytes < 4000


@pytest.mark.parametrize("method", ["sensational", "kmeans"])
@pytest.mark.parametrize("texts", [["PD"], ["PD", "PD"], ["PD hurts", "PD hurts", "PD helps"]])
def test_a_tiny_sample_has_a_map(method, texts):
    shown = Corpus(texts).find_senses("PD", method).tagger.models["PD"].map
    assert len(shown["x"]) and all(0 <= place <= 999 for place in [*shown["x"], *shown["y"]])
