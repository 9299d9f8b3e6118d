"""Publishing, locks, failures and other file systems."""

import errno
import gc
import json
import os
import shutil
import sys
from itertools import count

import pytest
from job_support import (
    SAMPLE,
    TERMS,
    assert_refused,
    listed_tables,
    record,
    rows,
    tables,
    texts,
    write_texts,
)

from wsd_core.errors import InputError
from wsd_jobs.storage import locks
from wsd_jobs.storage.output import Output, Snapshot

NAMES = ["one", "two"]
FILE_EVENTS = {"open", "os.mkdir", "os.link", "os.symlink", "os.rename", "os.remove", "os.rmdir"}


def publish(out, edition):
    (source := out.with_name("part")).write_text(edition)
    with (output := Output(None, str(out))).writing("run", NAMES):
        parts = {name: [output.add(name, source)] for name in NAMES}
        output.publish(Snapshot(parts, {"command": "run", "edition": edition}, {}))


def shown(out):
    files = [out / name / "part" for name in NAMES]
    editions = {file.read_text() if file.exists() else None for file in files}
    return editions | {record(out)["edition"] if (out / "run.json").exists() else None}


def interrupted(step, fault, action):
    """Run `action` in a child process that meets `fault` at that file operation. False if it needs fewer."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    gc.disable()  # Collecting Spark's objects would talk on the parent's sockets.
    steps = count()

    def hook(event, _):
        if event in FILE_EVENTS and next(steps) == step:
            if fault == "kill":
                os._exit(1)
            raise OSError(errno.ENOSPC, "No space left on device")

    sys.addaudithook(hook)
    try:
        action()
    finally:
        os._exit(next(steps) > step)


@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("earlier", [[], ["oldest", "old"]])
def test_publishing_is_atomic_at_every_step(tmp_path, monkeypatch, fault, earlier):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # Only a power cut would notice.
    out, seen = tmp_path / "out", set()
    for step in count():
        shutil.rmtree(out, ignore_errors=True)
        for edition in earlier:
            publish(out, edition)
        if not interrupted(step, fault, lambda: publish(out, "new")):
            break
        assert len(shown(out)) == 1
        seen |= shown(out)
        with (output := Output(None, str(out))).writing("run", NAMES):  # a rerun with nothing to do
            assert shown(out) == {output.published().run["edition"] if output.published() else None}
        publish(out, "retry")
        assert shown(out) == {"retry"} and len(list(out.glob("_wsd/parts/*"))) <= 2
    assert seen == {"old" if earlier else None, "new"} and step > 30


def test_a_second_run_is_refused(wsd, sample_copy):
    with Output(None, str(sample_copy)).writing("run", []):
        assert_refused(
            wsd("run", SAMPLE, *TERMS, "--out", sample_copy, check=False), "another run is writing"
        )


def test_finished_files_are_not_read_again_after_a_refusal(wsd, tmp_path, monkeypatch):
    from wsd_jobs.steps import labels

    def refuse(*arguments):
        raise InputError("stop")

    monkeypatch.setattr("wsd_jobs.storage.output.WORTH_RESUMING", 0)
    monkeypatch.setattr("wsd_jobs.stages.ingest.TASK_BYTES", 1)
    files = [write_texts(tmp_path / f"{name}.jsonl", {name: "PD"}) for name in "bcde"]
    options = "--term", "PD", "--out", (out := tmp_path / "out")
    with monkeypatch.context() as patch:
        patch.setattr(labels, "place_labels", refuse)
        assert_refused(wsd("run", *files, *options, check=False), "stop")
    write_texts(files[1], {"c": "PD changed"})
    next(out.glob("_wsd/staged/*/part-00003*")).write_bytes(b"PAR1")  # as after a power cut
    wsd("run", write_texts(tmp_path / "a.jsonl", {"a": "PD"}), *files, *options)
    assert texts(out) == dict.fromkeys("abde", "PD") | {"c": "PD changed"}
    assert record(out)["counts"]["files_read"] == 3


def test_one_terms_failure_spares_the_others(wsd, sample_run, sample_copy, monkeypatch):
    from wsd_jobs.stages import fit

    def fail_for_pd(contexts, *arguments):
        from wsd_jobs.stages.fit import _fit_one  # the worker's own, which isn't patched

        return 1 / 0 if contexts.term == "PD" else _fit_one(contexts, *arguments)

    command, expected = ("run", SAMPLE, *TERMS, "--out", sample_copy), rows(sample_run[0], "mentions")
    with monkeypatch.context() as patch:
        patch.setattr(fit, "_fit_one", fail_for_pd)
        result = wsd(*command, "--refit", check=False)
    assert result.returncode == 3 and "'PD' failed" in result.stderr and "Traceback" not in result.stderr
    assert record(sample_copy)["failed_terms"] == {"PD": "ZeroDivisionError: division by zero"}
    assert [row for row in rows(sample_copy, "mentions") if row["sense_id"]] == [
        row for row in expected if row["term"] != "PD"
    ]
    wsd(*command)
    assert record(sample_copy)["fitted_terms"] == ["PD"] and tables(sample_copy) == tables(sample_run[0])


@pytest.fixture
def mounted(spark, tmp_path):
    """A URI of Hadoop's viewfs, behind which is `tmp_path`."""
    name = f"mount{abs(hash(tmp_path))}"
    spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{name}.link./data", tmp_path.as_uri())
    return f"viewfs://{name}/data"


def test_input_and_output_on_another_file_system(wsd, sample_run, mounted, tmp_path):
    (corpus := tmp_path / "my corpus [1] 5%").mkdir()
    for name in ("one.xml", "same.xml"):
        shutil.copy(SAMPLE, corpus / name)
    command = "run", f"{mounted}/{corpus.name}", *TERMS, "--out", f"{mounted}/out"
    wsd(*command)
    assert listed_tables(tmp_path / "out") == tables(sample_run[0])
    assert "Nothing new" in wsd(*command).stdout
    write_texts(corpus / "new.jsonl", {"new": "Peritonitis in PD."})
    wsd(*command)
    run = json.loads((tmp_path / "out" / "_wsd" / "snapshots" / "2.json").read_bytes())["run"]
    assert (run["counts"]["files_read"], run["counts"]["documents"]) == (1, 110)
    write_texts(tmp_path / "_draft.jsonl", {"draft": "PD"})
    assert_refused(wsd(*command, f"{mounted}/_draft.jsonl", check=False), "_draft.jsonl", "would skip it")
    wsd("tag", f"{mounted}/my*/*.jsonl", "--model", f"{mounted}/out", "--out", tmp_path / "tagged")
    assert rows(tmp_path / "tagged", "mentions")[0] in listed_tables(tmp_path / "out")["mentions"]


def test_a_live_lease_is_respected_and_a_dead_one_is_taken_over(spark, mounted, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.1)
    first, second = (Output(lambda: spark, f"{mounted}/out") for _ in range(2))
    leases, snapshot = tmp_path / "out" / "_wsd" / "leases", Snapshot({}, {"command": "run"}, {})
    with first.writing("run", []):
        with pytest.raises(InputError, match="another run is writing"), second.writing("run", []):
            pass
        first.publish(snapshot)

    (leases / "dead-7").touch()
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.3)
    with second.writing("run", []):
        assert not (leases / "dead-7").exists()
        leases.rename(tmp_path / "taken")  # what a run that takes over does to a stalled one
        with pytest.raises(InputError, match="another has taken the folder over"):
            second.publish(snapshot)
