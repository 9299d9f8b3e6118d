import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.errors import InputError
from wsd_core.reading.files import numbering_gaps, order_files

ORDERED = [
    "z/pubmed26n0002.xml.gz",
    "s3://b/a/pubmed26n1335.xml",
    "z/part2.jsonl",
    "a/part10.jsonl",
    "b/part10.jsonl",
]


@given(st.permutations(ORDERED))
def test_order_ignores_arguments_and_folders(names):
    assert order_files(names) == ORDERED


def test_mixed_years_are_refused():
    with pytest.raises(InputError, match=r"pubmed25n0001.* and .*pubmed26n0002.* different baseline years"):
        order_files([*ORDERED[:1], "pubmed25n0001.xml.gz"])


def test_gaps():
    names = [f"pubmed26n{number:04d}.xml.gz" for number in (10, 2, 4, 4, 5)]
    assert numbering_gaps([*names, "own.csv"]) == ["pubmed26n0003", "pubmed26n0006 to pubmed26n0009"]
