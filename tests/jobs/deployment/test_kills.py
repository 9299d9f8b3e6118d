"""Kill a real run, or fill its disk, and run it again."""

import random
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest
from job_support import (
    SAMPLE,
    TERMS,
    WSD,
    assert_refused,
    contents,
    record,
    run_process,
    sample_texts,
    tables,
    write_medline,
    write_texts,
)

DOOMED = Path(__file__).with_name("doomed_run.py")


@pytest.fixture(scope="module")
def updates(tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("updates"), list(sample_texts().items())
    for number in range(1, 7):
        (revised, _), (deleted, _), (_, text) = texts[number::36][:3]
        events = [(revised, 1, text), (deleted, 1, None), (number, 1, text)]
        write_medline(folder / f"pubmed26n{number:04d}.xml", events)
    return folder


@pytest.fixture(scope="module")
def undisturbed(wsd, sample_run, updates, tmp_path_factory):
    """The tables after the updates, and after a refit on top of them."""
    results = {}
    for options in ((), ("--refit",)):
        out = shutil.copytree(sample_run[0], tmp_path_factory.mktemp("whole") / "out", symlinks=True)
        wsd("run", SAMPLE, updates, *TERMS, "--out", out, *options)
        results[options] = tables(out)
    return results


@pytest.mark.parametrize("moment", ["ingest", "update", "scan", "statistics", "fit", "tag", "publish"])
def test_a_killed_run_loses_nothing(wsd, sample_copy, updates, undisturbed, moment):
    options = ("--refit",) * (moment in ("scan", "statistics", "fit"))
    before, command = tables(sample_copy), ("run", SAMPLE, updates, *TERMS, "--out", sample_copy, *options)
    result = run_process(sys.executable, DOOMED, moment, *command, "--master", "local[1]")
    assert result.returncode == -signal.SIGKILL, result.stderr
    assert tables(sample_copy) == before
    finished = len(list(sample_copy.glob("_wsd/staged/*/part-*")))
    assert finished >= 1 if moment == "ingest" else finished == 6

    wsd(*command)
    assert tables(sample_copy) == undisturbed[options] != before
    # After a kill in publishing, the rerun only shows what was written, with that run's record.
    assert record(sample_copy)["counts"]["files_read"] == (6 if moment == "publish" else 6 - finished)
    assert len(list(sample_copy.glob("_wsd/parts/*"))) == 2 and not (sample_copy / "_wsd/staged").exists()


def test_a_full_disk_loses_nothing(wsd, sample_copy, tmp_path):
    """A limit on the size of files stands in for the disk."""
    noise = random.Random(0)
    large = write_texts(tmp_path / "large.jsonl", {f"n{n}": noise.randbytes(4000).hex() for n in range(1000)})
    before, command = contents(sample_copy), ("run", SAMPLE, large, *TERMS, "--out", sample_copy)
    result = run_process(
        WSD, *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, [4 << 20] * 2)
    )
    assert_refused(result, "File too large")
    assert contents(sample_copy) == before
    wsd(*command)
    assert record(sample_copy)["counts"]["documents"] == 1109
