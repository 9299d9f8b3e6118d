"""What all the classic clustering methods promise."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from wsd_core import Corpus, InputError, Tagger
from wsd_core.features.contexts import Contexts, Documents
from wsd_core.methods.partitioning import overlap
from wsd_core.methods.registry import make_method

# scikit-learn only warns of an empty cluster, and NumPy of a division by zero.
pytestmark = pytest.mark.filterwarnings("error")

SPLITTERS = ["kmeans", "buckshot", "agglomerative", "divisive", "em", "second-order"]
splitters = pytest.mark.parametrize("name", SPLITTERS)
all_methods = pytest.mark.parametrize("name", [*SPLITTERS, "one-sense"])
SUBJECTS = ["virus", "frost", "lung", "bone", "gene", "diet"]


def write(subject, n, term, seed=0):
    """Each document has words of its subject, and half as many that all subjects share."""
    rng = np.random.default_rng([seed, SUBJECTS.index(subject)])
    own, shared = [f"{subject}{at}" for at in range(40)], [f"word{at}" for at in range(60)]
    draws = [[*rng.choice(own, 12), *rng.choice(shared, 6)] for _ in range(2 * n)]
    halves = [" ".join(rng.permutation(words)) for words in draws]
    return [f"{halves[at]} {term} {halves[n + at]} {term * (at % 2)}" for at in range(n)]


@pytest.fixture(scope="module")
def corpus():
    """The term "cold" has three senses, of 50, 40 and 30 documents, and "plain" has one."""
    cold = write("virus", 50, "cold") + write("frost", 40, "cold") + write("lung", 30, "cold")
    return Corpus(cold + write("bone", 80, "plain") + write("gene", 80, "") + write("diet", 80, ""))


def gold(contexts):
    return np.digitize(contexts.mentions.doc, [50, 90])


def assert_recovers(expected, labels, name):
    """Group-average link can give a straggler to the wrong cluster, and never takes a merge back."""
    assert len(set(labels)) == len(set(expected))
    assert np.mean(expected == labels) >= (0.95 if name == "agglomerative" else 1)


def contexts_in(texts, corpus):
    documents = Documents(texts, corpus.vocabulary)
    return Contexts("cold", documents, Corpus(texts).contexts("cold").mentions)


@splitters
@pytest.mark.parametrize("senses", [3, None])
def test_finds_the_senses_and_numbers_them_by_size(name, senses, corpus):
    contexts = corpus.contexts("cold")
    assert_recovers(gold(contexts), make_method(name, senses).fit_predict(contexts), name)


@splitters
def test_leaves_a_term_with_one_sense_whole(name, corpus):
    assert not make_method(name).fit_predict(corpus.contexts("plain")).any()


@splitters
def test_chooses_no_more_than_max_senses(name, corpus):
    assert make_method(name, max_senses=2).fit_predict(corpus.contexts("cold")).max() == 1


@splitters
def test_saved_model_tags_unseen_text(name, corpus, tmp_path):
    corpus.find_senses("cold", name, 3).tagger.save(tmp_path / "model")
    unseen = contexts_in([write(subject, 1, "cold", seed=1)[0] for subject in SUBJECTS[:3]], corpus)
    assert Tagger.load(tmp_path / "model").models["cold"].tag(unseen).sense.tolist() == [0, 1, 2]


@all_methods
@pytest.mark.parametrize("senses", [None, 1, 5])
@pytest.mark.parametrize(
    "texts",
    [["a cold virus1"], ["cold"], ["virus1 cold virus2 frost1"] * 9, ["cold", "the cold", "qq cold zz"]],
    ids=["one mention", "no context", "identical", "no known word"],
)
def test_nothing_to_tell_apart_is_one_sense(name, senses, texts, corpus):
    for contexts in contexts_in(texts, corpus), Corpus(texts[:1] * len(texts)).contexts("cold"):
        method = make_method(name, senses).fit(contexts)
        assert method.labels_.tolist() == [0] * len(texts)
        assert method.predict_proba(contexts).tolist() == [[1]] * len(texts)


@splitters
def test_more_senses_than_documents_keeps_duplicates_together(name, corpus):
    texts = [write(subject, 1, "cold")[0] for subject in SUBJECTS[:3]] * 2
    assert make_method(name, 50).fit_predict(contexts_in(texts, corpus)).tolist() == [0, 1, 2] * 2


@splitters
def test_contexts_with_no_known_word_are_no_sense_of_their_own(name, corpus):
    texts = write("virus", 20, "cold") + write("frost", 10, "cold") + ["qq cold"] * 15
    contexts = contexts_in(texts, corpus)
    expected = (contexts.mentions.doc >= 20) & (contexts.mentions.doc < 30)
    assert make_method(name, 2).fit_predict(contexts).tolist() == expected.tolist()


@splitters
def test_documents_past_the_limit_follow_their_nearest(name, corpus, monkeypatch):
    method, contexts = make_method(name, 3), corpus.contexts("cold")
    monkeypatch.setattr(type(method), "max_points", 45)
    assert_recovers(gold(contexts), method.fit_predict(contexts), name)
    assert len(method.clustered_) == 45


@splitters
def test_the_seed_decides_the_result(name, corpus):
    contexts = corpus.contexts("plain")  # It has no structure, so chance has a say.
    first, again, *others = (make_method(name, 6, s).fit_predict(contexts).tolist() for s in (1, 1, 2, 3, 4))
    assert first == again
    assert any(other != first for other in others)


@splitters
@pytest.mark.parametrize("form", [np.asarray, csr_array, np.ndarray.tolist])
def test_clusters_plain_vectors_by_direction(name, form):
    rng, classes = np.random.default_rng(0), np.arange(180) % 3
    centres = rng.normal(size=(3, 20))
    vectors = (centres[classes] + rng.normal(0, 0.3, (180, 20))) * rng.uniform(0.1, 10, (180, 1))
    method = make_method(name, 3).fit(form(vectors))
    assert_recovers(method.predict(form(centres))[classes], method.labels_, name)


@splitters
@settings(max_examples=30)
@given(arrays(int, st.tuples(st.integers(1, 12), st.integers(1, 3)), elements=st.integers(-1, 2)), st.data())
def test_no_cluster_is_empty_and_duplicates_stay_together(name, vectors, data):
    senses = data.draw(st.none() | st.integers(1, 15))
    labels = make_method(name, senses).fit_predict(vectors)
    sizes = np.bincount(labels)
    assert sizes.min() > 0 and len(sizes) <= (senses or 8) and (np.diff(sizes) <= 0).all()
    assert len(np.unique(np.c_[vectors, labels], axis=0)) == len(np.unique(vectors, axis=0))


@given(st.lists(st.integers(3, 6), min_size=2, max_size=4), st.integers(0, 1000))
def test_overlap_agrees_with_all_pairs(sizes, seed):
    rng = np.random.default_rng(seed)
    clusters, rows = rng.permutation(np.arange(len(sizes)).repeat(sizes)), rng.random((sum(sizes), 4))

    def mean(a, b):
        first, second = np.flatnonzero(clusters == a), np.flatnonzero(clusters == b)
        return np.mean([rows[i] @ rows[j] for i in first for j in second if i != j])

    slow = max(mean(a, b) / np.sqrt(mean(a, a) * mean(b, b)) for a, b in combinations(range(len(sizes)), 2))
    assert overlap(csr_array(rows), clusters) == pytest.approx(slow)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("kmeans", "restarts", 0),
        ("buckshot", "max_senses", 0),
        ("agglomerative", "link", "ward"),
        ("agglomerative", "max_overlap", float("nan")),
        ("divisive", "coherence", "average"),
        ("em", "min_gain", -1),
        ("second-order", "dimensions", 0),
    ],
)
def test_a_bad_setting_is_named(name, setting, value):
    with pytest.raises(InputError, match=f"^{setting} must be"):
        make_method(name, **{setting: value}).check_settings()


@pytest.mark.parametrize("vectors", [[[1, np.nan]], [1, 2], np.zeros((0, 0)), ["a cold"]])
def test_bad_vectors_are_refused_in_one_line(vectors):
    with pytest.raises(InputError, match=r"^vectors: [^\n]+$"):
        make_method("kmeans", 2).fit(vectors)


def test_the_examples_in_the_docs(corpus, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs" / "clustering.md").read_text("utf-8")
    hierarchy, word_classes = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {"texts": corpus.documents.texts.to_pylist()}
    exec(hierarchy, names)
    assert len(set(names["finer"])) == len(set(zip(names["finer"], names["coarser"], strict=True))) == 5

    monkeypatch.chdir(tmp_path)
    corpus.find_senses("cold", "one-sense").tagger.save(Path("out"))
    exec(word_classes, {})
    classes = [set(re.findall("[a-z]+", line)) for line in capsys.readouterr().out.splitlines()]
    assert len(classes) == 50
    assert np.mean([len(words & set(SUBJECTS)) <= 1 for words in classes]) >= 0.9
    assert set().union(*classes) >= set(SUBJECTS)
