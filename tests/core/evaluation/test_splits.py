import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_term import made_up

from wsd_core import Corpus, InputError
from wsd_core.evaluation.gold import LabelledTerm
from wsd_core.evaluation.splits import ALL, Amount, Experiment, draw_split
from wsd_core.methods.registry import make_method


@pytest.fixture(scope="module")
def term():
    """Two mentions a document, and gold senses for 30 of the 40 documents."""
    texts, senses = made_up()
    senses[30:] = ""
    return LabelledTerm(Corpus([f"{text} PD" for text in texts]).contexts("PD"), senses.repeat(2))


@given(st.integers(1, 28), st.integers(0, 10), st.integers(0, 99))
def test_splits_keep_test_documents_unlabelled(term, n, extra, seed):
    split, discourse = draw_split(term, Amount(n), Amount(extra), [seed]), term.contexts.discourse
    assert not set(discourse[split.labelled]) & set(discourse[split.test])
    assert np.array_equal(split.labelled | split.test, term.gold != "")
    assert (split.labelled.sum(), split.seen.sum()) == (2 * n, 2 * (n + extra))
    assert draw_split(term, Amount(n + 1), ALL, [seed]).labelled[split.labelled].all()


def test_test_labels_never_reach_a_method(term):
    split = draw_split(term, Amount(6), ALL, [0, 0])
    spoilt = term._replace(gold=np.where(split.test, "secret", term.gold))
    one, other = (
        next(Experiment([each], [Amount(6)]).trials({"": make_method("svm")})) for each in (term, spoilt)
    )
    assert np.array_equal(one.predicted, other.predicted)


def test_reused_fits_equal_fresh_ones(term):
    methods, amounts = {name: make_method(name) for name in ("dkpca", "sensational")}, [Amount(1), Amount(6)]
    together = Experiment([term], amounts, [Amount(3), ALL], splits=1).trials(methods)
    for trial in together:
        alone = Experiment([term], [Amount.parse(trial.labelled)], [Amount.parse(trial.unlabelled)], splits=1)
        assert np.array_equal(next(alone.trials({"": methods[trial.system]})).predicted, trial.predicted)


def test_amounts():
    assert [Amount.parse(text).of(200) for text in ("9", "5%", " 0.05", "all", "0", "0.1%")] == [
        9,
        10,
        10,
        200,
        0,
        1,
    ]
    for text in ("-1", "1.5", "101%", "nan", ""):
        with pytest.raises(InputError, match="no amount"):
            Amount.parse(text)
