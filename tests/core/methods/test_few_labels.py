"""What every method that takes labels must do."""

import numpy as np
import pytest
from made_up_term import labelled, made_up
from sklearn.neighbors import KNeighborsClassifier

from wsd_core import Corpus, InputError, Seed, Tagger
from wsd_core.methods.base import Supervision
from wsd_core.methods.from_labels import confidence_scale
from wsd_core.methods.registry import make_method

VARIANTS = [
    ("dkpca", {}),
    ("dkpca", {"features": "bag of words", "binary": True, "dimensions": 4}),
    *(("kpca", {"kernel": kernel}) for kernel in ("linear", "poly", "rbf")),
    *(("svm", {"kernel": kernel}) for kernel in ("linear", "rbf", "diffusion")),
    ("naive-bayes", {}),
    ("yarowsky", {}),
    ("yarowsky", {"cautious": False, "threshold": 0.9}),
    ("cotrain", {}),
]


@pytest.fixture(params=VARIANTS, ids=str)
def method(request):
    return make_method(request.param[0], **request.param[1])


def run(texts, method, senses):
    labels = {(str(at), texts[at].index("PD")): sense for at, sense in enumerate(senses)}
    return Corpus(texts).find_senses("PD", method, labels=labels)


def test_saved_model_tags_unseen_text(method, tmp_path):
    (texts, senses), (unseen, expected) = made_up(), made_up(seed=1)
    tagger = run(texts, method, senses[:10].tolist()).tagger
    tagger.save(tmp_path / "models")
    tagged = Tagger.load(tmp_path / "models").tag([*unseen, "PD"])
    assert tagged == tagger.tag([*unseen, "PD"])
    assert np.mean(tagged["sense"].to_numpy()[:-1] == expected) >= 0.9
    confidence = tagged["confidence"].to_numpy()
    assert confidence[-1] < confidence[:-1].mean() <= 1


def test_very_few_labels(method):
    texts, senses = made_up()
    n = 2 if method.needs == "labels" else 6  # A rule needs two examples before it spreads.
    found = run(texts, method, senses[:n].tolist()).mentions["sense"].to_numpy()
    assert np.mean(found == senses) >= 0.75


def test_one_labelled_sense_says_so(method):
    result = run(made_up()[0], method, ["only"])
    assert set(result.mentions["sense"].to_pylist()) == {"only"}
    assert "one sense" in result.tagger.models["PD"].notes[0]


@pytest.mark.parametrize(
    "texts", [["PD", "PD"], ["renal PD", "renal PD", "renal PD"], ["a PD", "motor PD", "PD"]]
)
def test_contexts_that_say_nothing_keep_their_labels(method, texts):
    result = run(texts, method, ["a", "b"])
    assert result.mentions["sense"].to_pylist()[:2] == ["a", "b"]
    assert 0.5 <= result.tagger.tag_text("new PD")[0].confidence <= 1


@pytest.mark.parametrize("name", ["dkpca", "kpca", "svm", "naive-bayes"])
def test_relabel_equals_a_fresh_fit(name):
    contexts, few, _ = labelled(4)
    more = labelled(12)[1]
    again = make_method(name).fit(contexts, few).relabel(contexts, more).predict_proba(contexts)
    np.testing.assert_array_equal(again, make_method(name).fit(contexts, more).predict_proba(contexts))


@pytest.mark.parametrize("name", ["dkpca", "kpca"])
def test_stored_vote_is_plain_nearest_neighbours(name):
    contexts = labelled(0)[0]
    senses = np.random.default_rng(0).integers(2, size=11)
    y = Supervision(["a", "b"], np.r_[senses, np.full(29, -1)])
    method = make_method(name, neighbours=3, sharpness=0).fit(contexts, y)
    plain = KNeighborsClassifier(3, metric="cosine").fit(method.coordinates_[:11], senses)
    np.testing.assert_array_equal(method.predict(contexts), plain.predict(method.coordinates_))


def test_a_sense_with_only_seeds_is_refused():
    contexts = labelled(0)[0]
    with pytest.raises(InputError, match="'b' of 'PD' has no label"):
        make_method("svm").fit(contexts, Supervision.of(["a"] + [None] * 39, [Seed("b", "tremor")]))


def test_confidence_follows_held_out_accuracy():
    scores, senses = np.tile([1.0, 0], (1000, 1)), (np.arange(1000) >= 800).astype(int)
    assert 1 / (1 + np.exp(-confidence_scale(scores, senses, 3))) == pytest.approx(0.8, abs=0.02)
    assert confidence_scale(scores[:0], senses[:0], 3) == pytest.approx(3)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("dkpca", "decay", float("nan")),
        ("dkpca", "neighbours", 0),
        ("kpca", "dimensions", 0),
        ("svm", "C", 0),
        ("naive-bayes", "smoothing", -1),
        ("yarowsky", "threshold", 1),
    ],
)
def test_settings_out_of_range(name, setting, value):
    with pytest.raises(InputError, match=f"^{setting} must be"):
        make_method(name, **{setting: value}).check_settings()
