import doctest
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_term import made_up
from scipy.sparse import csr_array

from wsd_core import Corpus, InputError, Seed
from wsd_core.methods.bootstrapping.cotrain import TwoViews
from wsd_core.methods.bootstrapping.method import discourse_majority
from wsd_core.methods.bootstrapping.rules import Criteria, Examples, learn_rules
from wsd_core.methods.registry import make_method

both = pytest.mark.parametrize("name", ["yarowsky", "cotrain"])
CUES = [Seed("dialysis", "kidney"), Seed("parkinson", "tremors", "C0030567")]
DICTIONARY = [
    Seed(
        "dialysis",
        "PD: a treatment that passes fluid through a catheter to do the kidney's work in a patient",
    ),
    Seed("parkinson", "PD: a disorder of the brain in which a patient has tremor and rigidity"),
]


def plain_rules(rows, labels, threshold, limit):
    rules = []
    for label in range(3):
        qualifying = []
        for feature in range(rows.shape[1]):
            having = [y for row, y in zip(rows, labels, strict=True) if row[feature] and y >= 0]
            if (n := having.count(label)) > threshold * len(having):
                qualifying.append((-n, feature, label, (n + 0.1) / (len(having) + 0.1 * 3)))
        rules += [rule[1:] for rule in sorted(qualifying)[:limit]]
    return sorted(rules, key=lambda rule: (-rule[2], rule[0]))


@given(st.integers(0, 999), st.sampled_from([0.5, 0.7, 0.95]), st.sampled_from([1, 2, None]))
def test_rules_and_their_answers_equal_the_plain_ones(seed, threshold, limit):
    rng = np.random.default_rng(seed)
    rows, labels = (rng.random((14, 20)) < 0.15).astype(float), rng.integers(-1, 3, 14)
    rules = learn_rules(Examples(csr_array(rows), np.ones(14), 3), labels, Criteria(threshold), limit)
    expected = plain_rules(rows, labels, threshold, limit)
    assert list(zip(*rules, strict=True)) == expected
    first = [next((label for feature, label, _ in expected if row[feature]), -1) for row in rows]
    assert rules.classify(csr_array(rows)).tolist() == first


@both
@pytest.mark.parametrize("seeds", [CUES, DICTIONARY])
def test_seeds_spread_to_mentions_without_them(name, seeds):
    texts, senses = made_up(60)
    result = Corpus(texts).find_senses("PD", name, seeds=seeds)
    assert np.mean(result.mentions["sense"].to_numpy() == senses) >= 0.95
    assert result.senses[1].concept == seeds[1].concept
    assert not result.tagger.models["PD"].notes


@both
def test_definitions_tie_long_forms_to_seeds_and_outrank_rules(name):
    seeds = [
        Seed("renal", "Peritoneal-dialysis"),
        Seed("neural", "Parkinson's disease is a disorder of movement"),
    ]
    result = Corpus(made_up(defined=10)[0]).find_senses("PD", name, seeds=seeds)
    assert [sense.long_forms for sense in result.senses] == [["Parkinson disease"], ["peritoneal dialysis"]]
    (mention,) = result.tagger.tag_text("tremor, levodopa and gait in peritoneal dialysis (PD)")
    assert (mention.sense, mention.source) == ("renal", "definition")


@both
def test_definitions_alone_when_asked(name):
    texts, senses = made_up(defined=10)
    with pytest.raises(InputError, match="needs seeds or labels"):
        Corpus(texts).find_senses("PD", name)
    method = make_method(name, from_definitions=True)
    found = Corpus(texts).find_senses("PD", method).mentions["sense"].to_numpy()
    assert np.mean((found == "peritoneal dialysis") == (senses == "dialysis")) >= 0.95
    assert len(Corpus(made_up()[0]).find_senses("PD", method).senses) == 1


@both
def test_collapse_is_reported(name):
    seeds = [CUES[0], Seed("other", "zebra")]
    notes = Corpus(made_up()[0]).find_senses("PD", name, seeds=seeds).tagger.models["PD"].notes
    assert notes[0] == "no mention matches the seeds of 'other'"
    assert "collapsed to one sense: 'dialysis'" in notes[1]


@pytest.mark.parametrize(("discourse", "n_senses"), [("always", 1), ("after", 1), ("never", 2)])
def test_one_sense_per_discourse(discourse, n_senses):
    method = make_method("yarowsky", discourse=discourse)
    texts = [text.replace("ambulatory", "on").replace("idiopathic", "with") for text in made_up()[0]]
    tagged = Corpus(texts).find_senses("PD", method, seeds=CUES).tagger.tag_text("on PD, with PD, with PD")
    assert len({mention.sense for mention in tagged}) == n_senses


def test_discourse_majority_fills_overrules_and_withdraws():
    discourse, labels = np.array([0, 0, 1, 1, 1, 2, 2, 3]), np.array([1, -1, 0, 0, 1, 0, 1, -1])
    assert discourse_majority(discourse, labels).tolist() == [1, 1, 0, 0, 0, -1, -1, -1]


def test_a_label_decides_the_rest_of_its_document():
    texts = ["PD tremor levodopa in idiopathic PD", *made_up()[0]]
    result = Corpus(texts).find_senses("PD", "yarowsky", labels={("0", 0): "dialysis"}, seeds=CUES)
    assert result.mentions["sense"].to_pylist()[:2] == ["dialysis", "dialysis"]


def test_rules_can_be_read():
    tagger = Corpus(made_up()[0]).find_senses("PD", "yarowsky", seeds=CUES).tagger
    rules = tagger.models["PD"].classifier.spell(tagger.vocabulary, ["dialysis", "parkinson"])
    assert {("idiopathic _", "parkinson"), ("catheter nearby", "dialysis")} <= {rule[:2] for rule in rules}


def test_two_views_refuse_seeds_that_match_nothing():
    with pytest.raises(InputError, match="no example has a seed"):
        TwoViews({"x": "label"}).fit([["a"]], [["b"]])


def test_the_manuals_examples():
    outcome = doctest.testfile(str(Path(__file__).parents[3] / "docs/few-labels.md"), module_relative=False)
    assert outcome.attempted and not outcome.failed
