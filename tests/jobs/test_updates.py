"""A run on an earlier run's output does only what is new, and is never stale."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from job_support import (
    SAMPLE,
    TERMS,
    assert_refused,
    contents,
    grouping,
    record,
    rows,
    sample_texts,
    tables,
    texts,
    write_lines,
    write_medline,
    write_texts,
)

SPAN = "term", "doc_id", "start", "end"


def citations(pmids):
    return [(pmid, 1, text) for pmid, text in sample_texts().items() if int(pmid) in pmids]


def sense_ids(out):
    return {row["doc_id"]: row["sense_id"] for row in rows(out, "mentions")}


def plain_resolution(events):
    last = {(pmid, version): text for pmid, version, text in events}
    return {str(pmid): text for (pmid, _), text in sorted(last.items()) if text}


@settings(max_examples=2, phases=[Phase.generate])
@given(random=st.randoms(use_true_random=True))
def test_updates_give_what_a_fresh_run_gives(wsd, tmp_path_factory, random):
    """Each PMID has a history of its own, so one example tries dozens. The files arrive in any order."""
    folder, pool = tmp_path_factory.mktemp("updates"), list(sample_texts().values())
    corpus, out, fresh = folder / "corpus", folder / "out", folder / "fresh"
    files = {}
    for number in random.sample(range(1, 4), 3):
        files[number] = [
            (
                random.randrange(60),
                random.randint(1, 3),
                random.choice(pool) if random.random() < 0.6 else None,
            )
            for _ in range(150)
        ]
        write_medline(corpus / f"pubmed26n{number:04d}.xml", files[number])
        wsd("run", corpus, *TERMS, "--out", out)
        assert texts(out) == plain_resolution(event for n in sorted(files) for event in files[n])
        assert ("update" in record(out)["seconds"]) == (len(files) > 1)
    wsd("run", corpus, *TERMS, "--out", fresh)
    assert rows(out, "mentions", *SPAN) == rows(fresh, "mentions", *SPAN)
    assert rows(out, "definitions") == rows(fresh, "definitions")
    assert record(out)["counts"]["skipped_records"] == record(fresh)["counts"]["skipped_records"]
    wsd("run", corpus, *TERMS, "--out", out, "--refit")
    assert record(out)["counts"]["files_read"] == 0 and grouping(out) == grouping(fresh)


def test_nothing_new_does_nothing_even_after_a_move(wsd, sample_copy, tmp_path):
    before, moved = contents(sample_copy), shutil.copy(SAMPLE, tmp_path)
    result = wsd("run", moved, *TERMS, "--out", sample_copy, "--set", "shards=3")
    assert "Nothing new" in result.stdout and "PD" in result.stdout and contents(sample_copy) == before


def test_daily_updates(wsd, sample_copy, tmp_path):
    out, updates, before = sample_copy, tmp_path / "updates", rows(sample_copy, "mentions")
    support, doubtful = (
        "We report the home rehabilitation (HR) group.",
        "Less in home rehabilitation (HR, 0.84).",
    )

    def update(number, events):
        write_medline(updates / f"pubmed26n{number:04d}.xml", events)
        printed = wsd("run", SAMPLE, updates, *TERMS, "--out", out).stdout
        assert record(out)["counts"]["files_read"] == 1
        assert all(len(list((out / table).iterdir())) <= 4 for table in ("documents", "mentions"))
        return printed, [row["doc_id"] for row in rows(out, "definitions") if row["short_form"] == "HR"]

    assert update(1, [(1, 1, "Catheter loss and peritonitis in PD."), (2, 1, doubtful)])[1] == []
    assert record(out)["fitted_terms"] == []
    assert [row for row in rows(out, "mentions") if row["doc_id"] != "1"] == before
    assert sense_ids(out)["1"] == sense_ids(out)["99000201"]

    more = [(int(pmid) + 1000, 1, text) for pmid, _, text in citations(range(99000101, 99000119))]
    printed, defined = update(3, [*more, (3, 1, support)])
    assert record(out)["gaps"] == ["pubmed26n0002"] and "pubmed26n0002" in printed and defined == ["2", "3"]
    assert record(out)["fitted_terms"] == ["PD"]
    assert [row for row in rows(out, "mentions") if row["term"] != "PD"] == [
        row for row in before if row["term"] != "PD"
    ]
    assert all(
        sense_ids(out)[m["doc_id"]] == m["sense_id"] for m in before if m["doc_id"][5:] in ("102", "201")
    )

    assert update(2, [(1, 1, None), (3, 1, "An earlier text.")])[1] == ["2", "3"]
    assert record(out)["gaps"] == [] and "1" not in sense_ids(out)
    assert update(4, [(3, 1, None)])[1] == []
    assert len(list(out.glob("_wsd/snapshots/*"))) == len(list(out.glob("_wsd/parts/*/documents"))) == 2
    assert not (out / "_wsd" / "staged").exists()

    (updates / "pubmed26n0001.xml").unlink()
    assert_refused(wsd("run", SAMPLE, updates, *TERMS, "--out", out, check=False), "n0001.xml", "--rebuild")


def test_a_changed_file_is_noticed_whatever_its_size_and_date(wsd, tmp_path):
    file, out = tmp_path / "c.jsonl", tmp_path / "out"
    for text, columns in (("PD one", []), ("PD two", []), ("PD two", ["--set", "columns.text=body"])):
        os.utime(write_lines(file, [{"id": "a", "text": text, "body": "PD body"}]), (0, 0))
        wsd("run", file, "--term", "PD", *columns, "--out", out)
        assert texts(out) == {"a": "PD body" if columns else text}


def test_other_terms_and_settings_are_never_stale(wsd, sample_run, sample_copy, tmp_path):
    def run(*options):
        wsd("run", SAMPLE, *options, "--out", sample_copy)
        assert record(sample_copy)["counts"]["files_read"] == 0
        return [row["sense_id"] for row in rows(sample_copy, "senses")]

    (terms := tmp_path / "terms.csv").write_text("term,senses\ncold,\ncommon cold,1\n")
    assert len(run("--terms", terms, "--method", "sensational")) == 3
    assert {row["term"] for row in rows(sample_copy, "mentions")} == {"cold", "common cold"}
    terms.write_text("term,senses\ncold,1\ncommon cold,1\n")
    assert len(run("--terms", terms, "--method", "sensational")) == 2
    assert record(sample_copy)["fitted_terms"] == ["cold"]
    run(*TERMS)
    assert grouping(sample_copy) == grouping(sample_run[0])
    assert sense_ids(sample_copy)["99000102"] == sense_ids(sample_run[0])["99000102"]


def test_a_new_baseline_year_keeps_the_sense_ids(wsd, tmp_path):
    options = ["--term", "PD", "--method", "sensational", "--out", out := tmp_path / "out"]
    brain, kidney = range(99000101, 99000119), range(99000201, 99000219)
    wsd("run", write_medline(tmp_path / "pubmed26n0001.xml", citations([*brain, *kidney[:12]])), *options)
    before = sense_ids(out)
    baseline = write_medline(tmp_path / "pubmed27n0001.xml", citations([*brain[:12], *kidney]))
    assert_refused(wsd("run", baseline, *options, check=False), "pubmed26n0001.xml", "baseline year")
    wsd("run", baseline, *options, "--rebuild")
    after = sense_ids(out)
    assert "99000118" not in after and "99000218" in after
    assert after["99000102"] == before["99000102"] != before["99000201"] == after["99000201"]


def test_labels_outlive_their_citations(wsd, tmp_path):
    corpus, out, originals = tmp_path / "corpus", tmp_path / "out", sample_texts()
    write_medline(corpus / "pubmed26n0001.xml", citations(range(99000101, 99000219)))
    senses = {"99000102": "brain", "99000103": "brain", "99000201": "kidney", "99000202": "kidney"}
    labels = [
        {
            "term": "PD",
            "doc_id": pmid,
            "start": (at := originals[pmid].index("PD")),
            "end": at + 2,
            "sense": sense,
        }
        for pmid, sense in senses.items()
    ]

    def run(*options):
        file = write_lines(tmp_path / "labels.jsonl", labels)
        wsd("run", corpus, "--labels", file, "--method", "naive-bayes", *options, "--out", out)
        mentions = rows(out, "mentions")
        assert {row["doc_id"] for row in mentions} <= texts(out).keys()
        labelled = {row["doc_id"] for row in mentions if row["source"] == "label"}
        return labelled, {row["doc_id"]: row["sense"] for row in mentions}

    assert run()[0] == senses.keys()
    ids = rows(out, "senses", "sense_id", "sense")
    appended = originals["99000102"] + " An erratum was published."
    same_place = "x" * (labels[3]["start"] - 1) + " PD is something else now."
    revisions = [(99000102, 1, appended), (99000201, 1, None), (99000202, 1, same_place)]
    write_medline(corpus / "pubmed26n0002.xml", revisions)
    for options in ([], ["--rebuild"]):
        labelled, tagged = run(*options)
        assert labelled == {"99000102", "99000103"} and record(out)["counts"]["labels_outlived"] == 2
        assert tagged["99000203"] == "kidney" and rows(out, "senses", "sense_id", "sense") == ids
    labels[2]["sense"] = labels[3]["sense"] = "dialysis"
    assert run()[1]["99000203"] == "dialysis"


def test_changed_seeds_refit_only_their_term(wsd, tmp_path):
    seeds, out = tmp_path / "seeds.csv", tmp_path / "out"
    for name in ("kidney", "renal"):
        cues = f"PD,brain,levodopa tremor\nPD,{name},dialysis catheter\nCT,scan,imaging\nCT,hormone,thyroid"
        seeds.write_text(f"term,sense,text\n{cues}\n")
        wsd("run", SAMPLE, "--seeds", seeds, "--method", "yarowsky", "--out", out)
    assert record(out)["fitted_terms"] == ["PD"]
    assert {row["sense"] for row in rows(out, "senses")} == {"brain", "renal", "scan", "hormone"}


@pytest.fixture
def first_format(tmp_path):
    """`wsd run corpus.jsonl --term PD --method sensational --out out`, by version 1 of the stored formats."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "corpus.jsonl", tmp_path / "out"


def test_an_output_of_the_first_format_can_be_used_and_updated(wsd, first_format, tmp_path):
    corpus, out = first_format
    before, new = tables(out), write_texts(tmp_path / "new.jsonl", {"new": "Catheter peritonitis in PD."})
    wsd("tag", new, "--model", out, "--out", tmp_path / "tagged")
    wsd("run", corpus, new, "--term", "PD", "--method", "sensational", "--out", out)
    kidney = next(row["sense_id"] for row in before["mentions"] if row["doc_id"] == "99000201")
    assert sense_ids(out)["new"] == sense_ids(tmp_path / "tagged")["new"] == kidney
    assert len(texts(out)) == len(before["documents"]) + 1
    assert sum(row["documents"] for row in rows(out, "senses")) == len(sense_ids(out))
