import numpy as np

from wsd_core import find_senses
from wsd_core.methods.one_sense import OneSense


def test_gives_one_sense_even_when_asked_for_two():
    result = find_senses(["a cold virus", "a cold winter"] * 3, "cold", "one-sense", senses=2)
    assert result.mentions["sense_id"].to_pylist() == ["cold#1"] * 6


def test_gives_plain_vectors_one_class():
    assert OneSense().fit_predict(np.eye(3)).tolist() == [0, 0, 0]
