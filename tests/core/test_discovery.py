import json
from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from wsd_core import Corpus, Term
from wsd_core.discovery import count_mentions, defined_pairs, rank_abbreviations, rank_words
from wsd_core.text.matching import Matcher

DEFINITIONS = {
    "heart rate (HR)": 5,
    "hazard ratio (HR)": 3,
    "hazard ratios (HRs)": 1,
    "Parkinson's disease (PD)": 20,
    "peritoneal dialysis (PD)": 2,
    "computed tomography (CT)": 9,
    "computed tomographies (CT)": 4,
    "magnetic resonance imaging (MRI)": 9,
    "magnetic resonance images (MRI)": 6,
}
TEXTS = [f"We studied {definition} in rats." for definition, n in DEFINITIONS.items() for _ in range(n)]


def ranked(texts):
    return rank_abbreviations(defined_pairs(texts)).to_pylist()


def test_competing_senses_rank_a_term_and_variants_of_one_do_not():
    first, second = ranked(TEXTS)
    assert (first["term"], first["evidence"]) == ("HR", "heart rate (5); hazard ratio (4)")
    assert second["term"] == "PD"


def test_a_document_counts_once():
    assert defined_pairs(["A heart rate (HR) and a heart rate (HR)."])["documents"].to_pylist() == [1]


def test_short_forms_that_would_match_ordinary_words_are_left_out():
    texts = [
        "We gave arsenic (As) daily.",
        "We gave it intraperitoneally (ip).",
        "Angelman syndrome (AS) is rare.",
    ]
    assert defined_pairs(texts)["term"].to_pylist() == ["AS"]


def test_a_corpus_without_definitions_has_no_terms():
    assert ranked(["Nothing here.", ""]) == ranked([]) == []
    assert len(rank_words(Corpus(["Nothing here.", "Nor here."]))) == 0


@settings(max_examples=10)
@given(st.permutations(TEXTS), st.integers(0, len(TEXTS)))
def test_order_and_batches_change_nothing(texts, cut):
    pairs = pa.concat_tables([defined_pairs(texts[:cut]), defined_pairs(texts[cut:])])
    assert rank_abbreviations(pairs).to_pylist() == ranked(TEXTS)


def test_a_word_of_two_fields_outranks_words_of_one_or_of_all():
    rng = np.random.default_rng(0)
    fields = [
        [f"{field}{letter}x" for letter in "abcdefghijklmnop"]
        for field in ("ba", "ke", "mo", "ru", "ti", "zo")
    ]
    texts = [
        " ".join([*rng.choice(fields[n % 6], 10), "study", "cold" * (n % 6 < 2), "virus" * (n % 6 == 0)])
        for n in range(360)
    ]
    scores = {row["term"]: row["score"] for row in rank_words(Corpus(texts)).to_pylist()}
    assert next(iter(scores)) == "cold"
    assert max(scores.get("study", 0), scores.get("virus", 0)) < scores["cold"] / 2


def test_counts_are_those_of_the_matcher():
    counts = count_mentions(Matcher([Term("PD"), Term("CT")]), ["PD, PDs and PD-L1", "pd", "PD"])
    assert counts.to_pydict() == {"term": ["PD", "CT"], "mentions": [3, 0], "documents": [2, 0]}


def test_most_ambiguous_abbreviations_of_the_labelled_set_are_found(data):
    folder = data / "sets" / "abbreviations"
    gold = map(json.loads, (folder / "gold.jsonl").read_text().splitlines())
    senses = Counter(term for term, _ in {(row["term"], row["sense"]) for row in gold})
    ambiguous = {term for term, n in senses.items() if n > 1}
    lines = pa.input_stream(folder / "corpus.jsonl.gz").read().splitlines()
    found = {row["term"] for row in ranked([json.loads(line)["text"] for line in lines])}
    assert len(found & ambiguous) >= 0.8 * len(ambiguous) > 0
