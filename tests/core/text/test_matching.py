import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core import InputError, Term
from wsd_core.text.matching import Matcher
from wsd_core.text.tokens import tokenize


def found(text, *terms):
    terms = [Term(term) if isinstance(term, str) else term for term in terms]
    mentions = Matcher(terms).find(tokenize(["𝐀 first document", text]))
    return [
        (terms[t].name, text[a:b])
        for t, a, b in zip(mentions.term, mentions.start, mentions.end, strict=True)
    ]


@pytest.mark.parametrize(
    ("term", "text", "forms"),
    [
        ("PD", "PD, pd, Pd, PDs, PDS, UPD, PD1 (PD)", ["PD", "PDs", "PD"]),
        ("cold", "Cold COLD colds colder scold", ["Cold", "COLD", "colds"]),
        ("p53", "P53 p53 p530", ["P53", "p53"]),
        ("PD", "anti-PD PD-related Anti\u2011PD PD- and PD--a PD's", ["PD"] * 6),
        ("PD", "PD-1 PD\u2010L1 5-PD G-PD PD-α PD-alpha PD-MCI PD\u2013L1", []),
        ("PD", "😀 é\u00a0PD\u2009x", ["PD"]),
        ("IL-2", "IL-2 IL\u20112 IL-21 IL 2 IL-2-α", ["IL-2", "IL\u20112"]),
        ("cell line", "cell  lines, Cell\u00a0line, cell-line", ["cell  lines", "Cell\u00a0line"]),
        ("C++", "C++ and C+ and C + +", ["C++"]),
        ("Na/K", "Na/K NA/K", ["Na/K"]),
        ("AIM", "AIM: the AIM was (ABSTRACT TRUNCATED)", ["AIM"]),
    ],
)
def test_matching_rules(term, text, forms):
    assert [form for _, form in found(text, term)] == forms


def test_the_longest_term_wins_and_then_the_exact_one():
    assert found("cold sore, cold", "cold", "cold sore") == [("cold sore", "cold sore"), ("cold", "cold")]
    assert found("COLD Cold", "cold", "COLD") == [("COLD", "COLD"), ("cold", "Cold")]
    assert found("ACEs ACE", "ACE", "ACEs") == [("ACEs", "ACEs"), ("ACE", "ACE")]


def test_aliases_and_the_case_column():
    assert found("P.D. and PD", Term("PD", aliases=("P.D.",))) == [("PD", "P.D."), ("PD", "PD")]
    assert len(found("pd Pd", Term("PD", case=False))) == 2
    assert len(found("cold Cold", Term("cold", case=True))) == 1


def test_compounds_are_counted_by_term():
    compounds = np.zeros(2, np.int64)
    Matcher([Term("HT"), Term("PD")]).find(tokenize(["PD-1, PD-L1 and 5-HT in PD"]), compounds)
    assert compounds.tolist() == [1, 2]


def test_a_term_of_nothing_is_refused():
    with pytest.raises(InputError, match="can't be searched for"):
        Matcher([Term("\u200b")])


@given(st.text("ABabs é.", max_size=60), st.sampled_from(["AB", "ab", "Ab", "aé"]))
def test_matches_are_those_of_a_regular_expression(text, term):
    pattern = re.compile(rf"\b{term}s?\b", 0 if term != term.lower() else re.IGNORECASE)
    assert [form for _, form in found(text, term)] == pattern.findall(text)
