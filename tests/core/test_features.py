from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core import Corpus, InputError
from wsd_core.definitions.linking import nearest_definitions
from wsd_core.features.contexts import Contexts, Documents
from wsd_core.features.occurrences import Occurrences
from wsd_core.features.words import bag_of_words, weighted_words
from wsd_core.sampling import lowest_ranks, sample_ranks
from wsd_core.text.matching import Matcher
from wsd_core.text.terms import Term

WORDS = ["PD", "rat", "rats", "cell", "dose", "the", ",", "12"]
TEXTS = st.lists(
    st.lists(st.sampled_from(WORDS), max_size=12).map(lambda words: [*words, "PD"]), min_size=1, max_size=4
)
STEMS = {"rat": "rat", "rats": "rat", "cell": "cell", "dose": "dose"}


def rows(matrix, vocabulary):
    names = [STEMS.get(word, word) for word in vocabulary.spell_stems(np.arange(vocabulary.n_stems))]
    return [{names[c]: row[c] for c in np.flatnonzero(row)} for row in matrix.toarray()], names


@given(TEXTS)
def test_bags_and_weights_equal_a_plain_version(texts):
    vocabulary = Corpus([" ".join(WORDS), "rat dose"]).vocabulary
    documents = Documents([" ".join(words) for words in texts], vocabulary)
    contexts = Contexts("PD", documents, Matcher([Term("PD")]).find(documents.tokens))
    bags, names = rows(bag_of_words(contexts), vocabulary)
    assert bags == [Counter(STEMS[word] for word in words if word in STEMS) for words in texts]
    for words, found in zip(texts, rows(weighted_words(contexts), vocabulary)[0], strict=True):
        content, sums = [word for word in words if word in STEMS or word == "PD"], Counter()
        for at, word in enumerate(content):
            if word != "PD":
                distance = min(abs(at - other) for other, term in enumerate(content) if term == "PD")
                sums[STEMS[word]] += 0.25 + 2 / distance**0.8
        weights = {stem: np.log1p(total) * vocabulary.idf[names.index(stem)] for stem, total in sums.items()}
        length = np.linalg.norm(list(weights.values()))
        assert found.keys() == weights.keys()
        assert all(np.isclose(found[stem], weights[stem] / length, atol=1e-4) for stem in found)


def test_a_definition_is_hidden_and_repeats_of_a_given_span_are_read():
    text = "Mild Parkinson disease (PD) worsens. Late PD or pd, PD-L1."
    corpus = Corpus([text])
    occurrences = Occurrences(corpus.contexts_at("PD", [(0, 24, 26)]))
    beside = corpus.vocabulary.words.take(occurrences.beside[:, :2].ravel()).to_pylist()
    assert beside == ["mild", "worsens", "late", "or"]
    assert occurrences.long_forms()[2] == ["Parkinson disease"]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 50)), unique=True), st.integers(1, 4))
def test_lowest_ranks_keeps_each_groups_first(pairs, size):
    group, rank = np.array(pairs, np.int64).reshape(-1, 2).T
    expected = [pair for g in range(4) for pair in sorted(p for p in pairs if p[0] == g)[:size]]
    assert [pairs[row] for row in lowest_ranks(group, rank, size)] == expected


def test_ranks_are_uniform_and_change_with_the_seed():
    ids = [str(n) for n in range(4000)]
    assert np.bincount(sample_ranks(ids, 0) >> 61).min() > 900
    assert abs(np.corrcoef(sample_ranks(ids, 0), sample_ranks(ids, 1))[0, 1]) < 0.05


@pytest.mark.parametrize("span", [(1, 0, 2), (10**8, 0, 2), (-5, 0, 2), (0, 8, 2), (0, -1, 2), (0, 6, 99)])
def test_a_span_outside_its_text_is_refused(span):
    with pytest.raises(InputError, match="not within"):
        Corpus(["stage IV tumor"]).contexts_at("IV", [span])


def test_spans_that_share_a_token_have_their_own_keys():
    assert len(set(Corpus(["IVIV"], ids=[7]).contexts_at("IV", [(0, 0, 2), (0, 2, 4), (0, 0, 4)]).keys)) == 3


@given(
    st.lists(
        st.sampled_from(["PD", "PDs", "CT", "panic disorder (PD)", "computed tomography (CT)"]), max_size=8
    )
)
def test_a_mention_takes_the_last_definition_before_it_or_else_the_next(pieces):
    documents = Documents([". ".join(pieces)] * 2, Corpus(["a"]).vocabulary)
    mentions, rows = (
        Matcher([Term("PD"), Term("CT")]).find(documents.tokens),
        documents.definitions.to_pylist(),
    )
    forms, expected = documents.forms(mentions), []
    for doc, start, form in zip(mentions.doc, mentions.start, forms.to_pylist(), strict=True):
        own = [at for at, row in enumerate(rows) if (row["doc"], row["short_form"]) == (doc, form[:2])]
        expected.append(max((at for at in own if rows[at]["short_start"] <= start), default=[*own, -1][0]))
    assert (
        nearest_definitions(documents.definitions, mentions.doc, mentions.start, forms).tolist() == expected
    )
