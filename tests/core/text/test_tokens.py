import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.features.vocabulary import count_words
from wsd_core.text.offsets import to_bytes, to_code_points
from wsd_core.text.tokens import span_texts, tokenize

TEXTS = st.lists(st.text("abAB1 \n\u00a0\u2009-,.(αÉ中𝐀😀", max_size=40), max_size=5)


def written(texts):
    tokens = tokenize(texts)
    doc = np.arange(len(texts)).repeat(np.diff(tokens.offsets))
    return span_texts(tokens, doc, tokens.start, tokens.start + tokens.size).to_pylist()


def plain(text):
    return re.findall(r"\w+|\S", text)


@given(TEXTS)
def test_tokens_are_those_of_a_regular_expression(texts):
    assert written(texts) == [token for text in texts for token in plain(text)]


@given(TEXTS)
def test_words_are_counted_once_a_document(texts):
    counts = count_words(tokenize(texts)).to_pydict()
    documents = [{token.lower() for token in plain(text) if not token.isdigit()} for text in texts]
    expected = {word: sum(word in document for document in documents) for word in set().union(*documents)}
    assert dict(zip(counts["word"], counts["documents"], strict=True)) == expected


def test_counting_makes_room_for_many_words():
    assert len(count_words(tokenize([" ".join(f"w{n}" for n in range(9000))]))) == 9000


@given(st.text("aé中😀", max_size=12), st.randoms(use_true_random=False))
def test_offsets_convert_both_ways_in_any_order(text, random):
    points = np.array(random.sample(range(len(text) + 1), len(text) + 1))
    tokens, doc = tokenize(["é", text]), np.ones(len(points))
    in_bytes = to_bytes(tokens, doc, points, points[::-1])[0]
    assert in_bytes.tolist() == [len(text[:point].encode()) for point in points]
    assert to_code_points(tokens, doc, in_bytes[::-1], in_bytes)[1].tolist() == points.tolist()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("AIM: To see.", "To see ."),
        ("Done. MATERIALS AND METHODS: Rats", "Done . Rats"),
        ("Title\nBackground/Aims: Rats", "Title Rats"),
        ("It rose.(ABSTRACT TRUNCATED AT 250 WORDS)", "It rose ."),
        ("COPD: a review", "COPD : a review"),
        ("We had one aim: rats", "We had one aim : rats"),
    ],
)
def test_section_labels_and_the_truncation_notice_give_no_tokens(text, kept):
    assert written([text]) == kept.split()
