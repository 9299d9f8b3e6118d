from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.metrics import f1_score

from wsd_core.evaluation.scores import compare, matched_accuracy, score

answers = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", "x", ""])), min_size=1)


@given(answers)
def test_scores_equal_plain_ones(pairs):
    gold, predicted = map(np.array, zip(*pairs, strict=True))
    named, matched = score(gold, predicted, True)[0], score(gold, predicted, False)[0]
    assert named.accuracy == np.mean(gold == predicted)
    assert named.macro_f1 == pytest.approx(f1_score(gold, predicted, labels=np.unique(gold), average="macro"))
    assert named.micro_f1 == pytest.approx(f1_score(gold, predicted, labels=list("abcx"), average="micro"))
    best = max(sum(pairs.count(pair) for pair in zip("abc", p, strict=True)) for p in permutations("abcx", 3))
    assert named.matched == matched.accuracy == pytest.approx(best / len(gold))
    assert named.one_sense == pytest.approx(matched_accuracy(gold, np.zeros(len(gold))))


def test_renamed_clusters_agree_perfectly():
    scores = score(np.array(list("aab")), np.array(list("yyx")), False)[0]
    assert (scores.macro_f1, scores.v_measure, scores.ari) == (1, 1, 1)


def test_chi_squared():
    first, second = np.arange(100) < 80, (np.arange(100) >= 20) & (np.arange(100) < 85)
    found, expected = compare(first, second), chi2_contingency([[80, 20], [65, 35]], correction=False)
    assert (found.chi_squared, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert (found.only_first_right, found.only_second_right, found.mcnemar) == (20, 5, 14**2 / 25)
    assert compare(np.ones(5, bool), np.ones(5, bool)).p == 1
