import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from wsd_core.definitions.characters import OTHER, TABLE_SIZE, fold, fold_table

compiled_fold = njit(lambda *arguments: fold(*arguments))
ASCII = st.characters(max_codepoint=127)


@given(
    st.lists(st.just("plain text ") | st.sampled_from("()[]{}\n\t\r") | ASCII | st.characters(codec="utf-8"))
)
def test_folding_eight_bytes_at_a_time_equals_folding_each_character(pieces):
    text, table = "".join(pieces), fold_table()
    expected = [table[ord(each)] if ord(each) < TABLE_SIZE else OTHER for each in text]
    folded, marks = np.zeros(len(text), np.uint8), np.zeros(len(text), np.int32)
    size, n_marks = compiled_fold(np.frombuffer(text.encode(), np.uint8), table, folded, marks)
    assert folded.tolist() == expected and size == len(text)
    assert marks[:n_marks].tolist() == [at for at, byte in enumerate(expected) if chr(byte) in "()\n"]
