import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.definitions import mining
from wsd_core.definitions.mining import DEFINITIONS, find_definitions

PIECES = [
    *"()[] ,;.-=\n\u00a0é😀α",
    "heart rate",
    " (HR)",
    "HR",
    " (HR, 0.8)",
    "hèart rate (HR)",
    "HR (heart rate)",
]
messy_texts = st.lists(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join), max_size=4
)


def pairs(text):
    return [(row["short_form"], row["long_form"]) for row in find_definitions([text]).to_pylist()]


@pytest.mark.parametrize(
    ("text", "short_form", "long_form"),
    [
        ("after modified mastectomy (MM)", "MM", "modified mastectomy"),
        ("Low HRV (heart rate variability) was seen", "HRV", "heart rate variability"),
        ("vessels (blood-brain barrier, BBB)", "BBB", "blood-brain barrier"),
        ("a scale (VAS, visual analogue scale)", "VAS", "visual analogue scale"),
        ("risk (adjusted odds ratio [AOR], 4.17)", "AOR", "adjusted odds ratio"),
        ("given intravenous (IV) fluid for grade IV disease", "IV", "intravenous"),
        ("given intravenously (i.v.)", "i.v.", "intravenously"),
        ("gold nanoparticles (NPs)", "NPs", "nanoparticles"),
        ("the Food and Drug Administration (FDA)", "FDA", "Food and Drug Administration"),
        ("by in vitro fertilization (IVF)", "IVF", "in vitro fertilization"),
        ("with 2,4-dinitrophenol (DNP)", "DNP", "2,4-dinitrophenol"),
        ("of tumor necrosis factor‐α\u00a0(TNF-alpha)", "TNF-alpha", "tumor necrosis factor‐α"),
        ("😀 nuclear factor kappa B (NF-κB)", "NF-κB", "nuclear factor kappa B"),
        ("in two-dimensional (2D) scans", "2D", "two-dimensional"),
        ("the oestrogen receptor (ER)", "ER", "oestrogen receptor"),
        ("at a low tidal volume (VT)", "VT", "tidal volume"),
        ("took St. John's wort (SJW)", "SJW", "St. John's wort"),
        ('the "heart rate" (HR)', "HR", "heart rate"),
        ("((( ) a) heart rate (HR) (", "HR", "heart rate"),
    ],
)
def test_definitions(text, short_form, long_form):
    assert pairs(text) == [(short_form, long_form)]


@pytest.mark.parametrize(
    "text",
    [
        "in older adults (Okafor et al., 2003)",
        "increased insulin infusion (iii) rest",
        "in neonates (n = 12) and neonates (N = 12)",
        "in patients (P < 0.05) and patients (P ≤ 0.05)",
        "It affects the heart. Rate (HR) fell",
        "Effects on the heart\nRate (HR) fell",
        "heart rate\n(HR) fell",
        "(HR) heart rate",
        "heart rate (HR",
        "heart rate HR)",
        "(of the heart) rate (HR)",
        "of interest (i.e., pain)",
        "",
    ],
)
def test_no_definition(text):
    assert pairs(text) == []


@pytest.mark.parametrize(
    ("bracket", "doubtful"),
    [
        ("(OR, 1.8; 95% CI 1-3)", True),
        ("(OR = 1.8)", True),
        ("(OR 1.8)", True),
        ("(OR: −1.8)", True),
        ("(OR)", False),
        ("(OR; n = 12)", False),
    ],
)
def test_a_short_form_before_a_number_needs_support(bracket, doubtful):
    (row,) = find_definitions([f"the odds ratio {bracket}"]).to_pylist()
    assert (row["short_form"], row["long_form"], row["needs_support"]) == ("OR", "odds ratio", doubtful)


def test_any_kind_of_column_gives_the_same_table():
    texts = ["none", None, "é heart rate (HR)", "blood pressure (BP)"]
    expected = find_definitions(texts)
    assert expected.schema == DEFINITIONS == find_definitions([]).schema
    assert expected["doc"].to_pylist() == [2, 3]
    assert find_definitions(pa.array(["body mass (BM)", *texts])[1:]) == expected
    assert find_definitions(pa.chunked_array([texts[:3], texts[3:]])) == expected


def test_dense_definitions_after_many_unclosed_brackets_are_all_found():
    assert pairs("(" * 1000 + " heart rate (HR)" * 1000) == [("HR", "heart rate")] * 1000


@given(st.lists(st.from_regex(r"[b-hj-n][a-z]{8,10}", fullmatch=True), min_size=3, max_size=7))
def test_initials_give_exactly_their_words(words):
    short_form = "".join(word[0] for word in words[1:]).upper()
    assert pairs(f"{' '.join(words)} ({short_form})") == [(short_form, " ".join(words[1:]))]


@given(messy_texts)
def test_rows_are_ordered_and_their_offsets_give_their_text(texts):
    rows = find_definitions(texts).to_pylist()
    assert rows == sorted(rows, key=lambda row: (row["doc"], row["short_start"]))
    for row in rows:
        for form in "short", "long":
            assert texts[row["doc"]][row[f"{form}_start"] : row[f"{form}_end"]] == row[f"{form}_form"]
            assert "\n" not in row[f"{form}_form"]


@given(messy_texts)
@pytest.mark.filterwarnings("ignore:overflow")  # Hashes and bit tests wrap round on purpose.
def test_a_compiled_batch_equals_each_text_alone_in_plain_python(texts):
    """Plain Python also checks every index, and never runs a stale compilation."""
    compiled = find_definitions(texts).to_pylist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mining, "_scan", mining._scan.py_func)
        alone = [find_definitions([text]).to_pylist() for text in texts]
    assert compiled == [row | {"doc": doc} for doc, rows in enumerate(alone) for row in rows]
