from collections import Counter

import numpy as np
import pytest
from job_support import (
    SAMPLE,
    TERMS,
    WSD,
    assert_refused,
    record,
    rows,
    run_process,
    sample_texts,
    tables,
    texts,
    write_lines,
    write_medline,
    write_texts,
)

from wsd_core.corpus import Corpus
from wsd_core.sampling import sample_ranks


def test_the_sample_has_its_senses(sample_run):
    out, result = sample_run
    mentions, documents = rows(out, "mentions"), texts(out)
    assert len(documents) == 109 and "99000901" not in documents
    assert all(documents[m["doc_id"]][m["start"] : m["end"]] == m["form"] for m in mentions)
    for term in ("PD", "CT"):  # A PMID's hundreds give its sense.
        pairs = Counter((m["doc_id"][:6], m["sense_id"]) for m in mentions if m["term"] == term)
        (one, n_one), (other, n_other) = pairs.most_common(2)
        assert one[0] != other[0] and one[1] != other[1] and n_one + n_other > 0.85 * pairs.total()
    for sense in rows(out, "senses"):
        own = [m["doc_id"] for m in mentions if m["sense_id"] == sense["sense_id"]]
        assert (sense["mentions"], sense["documents"]) == (len(own), len(set(own)))
        assert sense["unreliable"] == (len(set(own)) < 30) and sense["sense"] in result.stdout
    assert Counter(row["long_form"].lower() for row in rows(out, "definitions"))["peritoneal dialysis"] == 9
    assert record(out)["counts"]["skipped_records"] == {"deleted": 1, "revised or deleted later": 2}
    assert all(line.endswith(" s") for line in result.stderr.splitlines())


def test_the_job_agrees_with_the_library(wsd, tmp_path):
    out = tmp_path / "out"
    wsd("run", SAMPLE, "--term", "PD", "--method", "sensational", "--set", "sample_size=25", "--out", out)
    documents = texts(out)
    found = Corpus(list(documents.values()), list(documents)).find_senses("PD", "sensational", sample_size=25)
    assert rows(out, "mentions", *found.mentions.column_names) == sorted(found.mentions.to_pylist(), key=repr)


def test_revisions_versions_and_deletions(wsd, tmp_path):
    first = [
        (1, 1, "old"),
        (2, 1, "one"),
        (2, 2, "two"),
        (3, 1, "one"),
        (3, 2, "two"),
        (4, 1, "x"),
        (5, 1, "x"),
    ]
    second = [
        (1, 1, "newer"),
        (1, 1, "newest"),
        (2, 1, "one again"),
        (3, 2, None),
        (4, 1, None),
        (9, 1, None),
    ]
    write_medline(tmp_path / "z" / "pubmed26n0009.xml", first)
    write_medline(tmp_path / "a" / "pubmed26n0010.xml", [*second, (5, 1, None), (5, 1, "back")])
    own = write_texts(tmp_path / "a" / "own.jsonl", {"007": " as\u00a0it is "})
    write_lines(tmp_path / "z" / own.name, [{"id": "007", "text": " as\u00a0it is "}])
    wsd("run", tmp_path / "a", tmp_path / "z", "--term", "PD", "--out", out := tmp_path / "out")
    assert texts(out) == {"1": "newest", "2": "two", "3": "one", "5": "back", "007": " as\u00a0it is "}
    skipped = {"deleted": 4, "older version": 1, "repeated": 1, "revised or deleted later": 6}
    assert record(out)["counts"]["skipped_records"] == skipped


def test_an_empty_corpus_gives_empty_tables(wsd, tmp_path):
    result = wsd("run", write_lines(tmp_path / "none.jsonl", []), "--term", "PD", "--out", tmp_path / "out")
    assert not any(tables(tmp_path / "out").values())
    assert "1 empty file" in result.stdout and "No mentions: PD" in result.stdout


def test_terms_with_little_to_go_on_in_awkward_paths(wsd, tmp_path):
    corpus = {"lone": "Only one MS here."} | {f"same{n}": "The same words round PD." for n in range(40)}
    folder = tmp_path / "my files 100% [a] {b,c} *?#é%20"
    file = write_texts(folder / "corpus [1] %41*.jsonl", corpus)
    terms = ["--term", "PD", "--term", "MS", "--term", "absent"]
    wsd("run", file, *terms, "--out", out := folder / "out [1] %41*")
    assert Counter(row["sense_id"] for row in rows(out, "mentions")) == {"PD#1": 40, "MS#1": 1}
    assert record(out)["terms_without_mentions"] == ["absent"] and record(out)["counts"]["documents"] == 41

    write_texts(folder / "more.jsonl", {"new": "It was absent."})
    wsd("run", folder.as_uri(), *terms, "--out", out.as_uri())
    assert (record(out)["counts"]["files_read"], record(out)["fitted_terms"]) == (1, ["absent"])
    assert {row["sense_id"] for row in rows(out, "mentions")} == {"PD#1", "MS#1", "absent#1"}


def test_given_mentions_are_used_exactly(wsd, tmp_path):
    corpus = write_texts(tmp_path / "c.jsonl", {"a": "😀 banks and a bank", "b": "river shore", "c": "bank"})
    spans = [{"term": "bank", "doc_id": d, "start": s, "end": e} for d, s, e in [("a", 2, 7), ("b", 6, 11)]]
    for given, forms in ((spans, ["banks", "shore"]), (spans[1:], ["shore"])):
        wsd("run", corpus, "--mentions", write_lines(tmp_path / "m.jsonl", given), "--out", tmp_path / "out")
        assert rows(tmp_path / "out", "mentions", *spans[0]) == given
        assert [row["form"] for row in rows(tmp_path / "out", "mentions")] == forms


def test_tag_uses_an_earlier_runs_models(wsd, sample_run, tmp_path):
    model, out = sample_run[0], tmp_path / "tagged"
    new = {"kidney": "Peritonitis and catheter loss in PD.", "brain": "Levodopa eased tremor in PD."}
    wsd("tag", SAMPLE, write_texts(tmp_path / "new.jsonl", new), "--model", model, "--out", out)
    assert [row for row in rows(out, "mentions") if row["doc_id"] not in new] == rows(model, "mentions")
    sense = {row["doc_id"]: row["sense_id"] for row in rows(out, "mentions")}
    assert sense["kidney"] == sense["99000201"] != sense["brain"] == sense["99000102"]
    assert_refused(wsd("run", SAMPLE, *TERMS, "--out", out, check=False), out, "output of `wsd tag`")
    assert_refused(wsd("tag", SAMPLE, "--model", out, "--out", tmp_path / "x", check=False), "no models")


def test_cores_partitions_shards_and_argument_order_change_nothing(wsd, tmp_path):
    corpus = list(sample_texts().items())
    files = [write_texts(tmp_path / f"{n}.jsonl", dict(corpus[n::3])) for n in range(3)]
    sampled = ["--set", "sample_size=25"]
    wsd("run", *files, *TERMS, *sampled, "--out", tmp_path / "two")
    terms = ["--term", "cold", "--term", "CT", "--term", "PD"]
    spark = ["sql.shuffle.partitions=3", "sql.files.maxRecordsPerFile=40", "sql.files.minPartitionNum=5"]
    spark += ["sql.execution.arrow.maxRecordsPerBatch=17", "sql.adaptive.enabled=true"]
    others = ["--master", "local[1]", "--set", "shards=5", *(f"--set=spark.spark.{each}" for each in spark)]
    result = run_process(WSD, "run", *files[::-1], *terms, *sampled, *others, "--out", tmp_path / "one")
    assert result.returncode == 0 and all(line.endswith(" s") for line in result.stderr.splitlines()), result
    assert len(list((tmp_path / "one" / "documents").iterdir())) > 2
    assert tables(tmp_path / "one") == tables(tmp_path / "two")


@pytest.mark.parametrize("method, adds", [("auto", True), ("sensational", False)])
def test_rare_defined_senses_join_a_full_sample(wsd, tmp_path, monkeypatch, method, adds):
    from wsd_jobs.stages import sample

    forms = {
        "Parkinson disease": 60,
        "pupil diameter": 8,
        "Pocket depth": 2,
        "pocket depth": 1,
        "panic disorder": 2,
    }
    corpus = {f"{form} {n}": f"We saw {form} (PD)." for form, count in forms.items() for n in range(count)}
    rank = dict(zip(corpus, sample_ranks(list(corpus), 0).tolist(), strict=True))
    expected = [
        each
        for form in ("parkinson", "pupil", "pocket")
        for each in sorted(rank[doc_id] for doc_id in corpus if doc_id.lower().startswith(form))[:5]
    ]

    def stop(documents, request, plan, seed):
        assert plan.cutoff.tolist() == [sorted(rank.values())[9]]
        assert sorted(plan.added) == sorted(sample.pair_keys(np.zeros(1), np.array(expected))) * adds
        raise SystemExit(42)

    monkeypatch.setattr(sample, "sample", stop)
    options = ["--term", "PD", "--method", method, "--set", "sample_size=10", "--out", tmp_path / "out"]
    assert wsd("run", write_texts(tmp_path / "c.jsonl", corpus), *options, check=False).returncode == 42
