import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from finished_runs import finish_run, sample_documents
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.errors import InputError
from wsd_core.reading.spans import read_labels
from wsd_core.results.choosing import cover
from wsd_core.results.review import review
from wsd_core.results.run import Run
from wsd_core.results.search import documents_using, interpret
from wsd_jobs.commands.review import review as review_command
from wsd_jobs.commands.search import search as search_command

TERMS = ["PD", "CT", "cold"]
# The sample's PMIDs tell the sense by their sixth digit.
TRUE_SENSES = {"1": "brain", "2": "kidney", "3": "scan", "4": "hormone", "5": "=illness", "6": "chill"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(finish_run(tmp_path_factory.mktemp("run"), sample_documents(), TERMS))


def sheet_of(run, *arguments):
    return pa.concat_tables(review(run, *arguments)).to_pandas()


def corrected(run, folder, name):
    """Review, save the sheet as a European spreadsheet would with `name(row)` in each row, and run again."""
    path = folder / "review.csv"
    assert (
        CliRunner().invoke(review_command, [str(run.folder), "--out", str(path), "--per-term", "8"]).exit_code
        == 0
    )
    sheet = pd.read_csv(path, dtype=str)
    sheet.assign(sense=sheet.apply(name, axis=1)).to_csv(path, sep=";", index=False, encoding="utf-8-sig")
    labels = {term: {} for term in TERMS}
    for row in read_labels(path).to_pylist():
        labels[row["term"]][row["doc_id"], row["start"]] = row["sense"]
    return Run(finish_run(folder / "again", sample_documents(), TERMS, labels=labels))


def test_a_sheet_has_each_sense_and_no_mention_twice(run):
    sheet = sheet_of(run, [], 8)
    assert sheet["term"].value_counts().to_dict() == dict.fromkeys(TERMS, 8)
    assert set(sheet.query("why == 'typical'")["suggested"]) == set(run.senses["sense"].to_pylist())
    assert sheet["sense"].isna().all() and not sheet.duplicated(["doc_id", "start"]).any()
    assert all(f"[{row.term}".lower() in row.context.lower() for row in sheet.itertuples())


def test_a_sheet_is_the_same_however_many_terms_are_pooled_together(run, monkeypatch):
    whole = sheet_of(run, [], 12).sort_values("term", kind="stable", ignore_index=True)
    monkeypatch.setattr("wsd_core.results.review.POOLED", 60)
    assert sheet_of(run, [], 12).sort_values("term", kind="stable", ignore_index=True).equals(whole)


def test_a_filled_sheet_renames_the_senses_and_its_labels_stay_in_the_next(run, tmp_path):
    again = corrected(run, tmp_path, lambda row: TRUE_SENSES[row["doc_id"][5]])
    mentions = pa.concat_tables(again.mentions()).to_pandas()
    assert (mentions["sense"] == mentions["doc_id"].str[5].map(TRUE_SENSES)).mean() > 0.9
    sheet = sheet_of(again, ["cold"], 3)
    assert sheet["why"].value_counts().to_dict() == {"labelled": 24, "informative": 3}
    assert sheet["sense"].notna().equals(sheet["why"] == "labelled")


def test_one_name_for_two_senses_merges_them(run, tmp_path):
    again = corrected(run, tmp_path, lambda row: "one" if row["term"] == "PD" else None)
    assert set(pa.concat_tables(again.mentions()).to_pandas().query("term == 'PD'")["sense"]) == {"one"}


def test_a_review_never_overwrites_a_file(run, tmp_path):
    (path := tmp_path / "review.csv").write_text("an afternoon's labels")
    result = CliRunner().invoke(review_command, [str(run.folder), "--out", str(path)])
    assert isinstance(result.exception, InputError) and path.read_text() == "an afternoon's labels"


@given(st.integers(0, 2**32), st.integers(1, 12), st.integers(0, 15))
def test_lazy_cover_is_the_plain_greedy_one(seed, size, n):
    rng = np.random.default_rng(seed)
    alike, weights, nearest = (
        rng.integers(0, 5, (size, size)),
        rng.integers(1, 4, size),
        rng.integers(0, 3, size),
    )
    picks = []
    for _ in range(min(n, size)):
        worth = {row: np.max([nearest, *alike[[*picks, row]]], axis=0) @ weights for row in range(size)}
        picks.append(max((row for row in worth if row not in picks), key=worth.get))
    assert cover(alike, weights, nearest, n) == picks


@pytest.mark.parametrize(
    ("query", "sense"),
    [
        ("Peritoneal  Dialysis", "peritoneal dialysis"),
        ("parkinson disease", "Parkinson's disease"),
        ("PD dialysis", "peritoneal dialysis"),
        ("PD tremor", "Parkinson's disease"),
        ("pd catheter", "peritoneal dialysis"),
        ("thyroid CT", "calcitonin"),
    ],
)
def test_a_query_names_a_sense_or_implies_one(run, query, sense):
    (meaning,) = interpret(run, query)
    assert meaning.sense == sense
    assert interpret(run, meaning.sense_id) == [meaning._replace(probability=None)]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("PD", "add words, or name one: .*peritoneal dialysis"),
        ("PD xylophone", "doesn't tell the senses of 'PD' apart"),
        ("", "no term"),
    ],
)
def test_a_query_without_evidence_is_refused(run, query, cause):
    with pytest.raises(InputError, match=cause):
        interpret(run, query)


def test_search_lists_each_document_of_the_sense_once(run):
    (meaning,) = interpret(run, "calcitonin")
    mentions = pa.concat_tables(run.mentions()).to_pandas().query("sense == 'calcitonin'")
    hits = pa.concat_tables(documents_using(run, [meaning.sense_id])).to_pandas()
    assert list(zip(hits["doc_id"], hits["mentions"], strict=True)) == list(
        mentions.groupby("doc_id").size().items()
    )
    printed = CliRunner().invoke(search_command, [str(run.folder), "calcitonin", "--limit", "11"]).stdout
    rows = list(csv.reader(io.StringIO(printed), delimiter="\t"))
    assert [row[0] for row in rows] == hits["doc_id"][:11].tolist() and all("[CT" in row[3] for row in rows)


def test_the_output_of_tag_is_searched_with_the_models_that_it_names(run, tmp_path):
    for table in ("documents", "mentions", "senses"):
        (tmp_path / table).symlink_to(run.folder / table)
    with pytest.raises(InputError, match="holds no models"):
        interpret(Run(tmp_path), "PD tremor")
    (tmp_path / "run.json").write_text(json.dumps({"model": str(run.folder)}))
    assert interpret(Run(tmp_path), "PD tremor") == interpret(run, "PD tremor")
