import pytest
from job_support import SAMPLE, assert_refused, call_wsd
from mirror_server import serving

from wsd_jobs import mirror
from wsd_jobs.storage.inputs import list_inputs
from wsd_jobs.storage.locks import file_lock

FIRST, SECOND, UPDATE = NAMES = [
    "baseline/pubmed26n0001.xml.gz",
    "baseline/pubmed26n0002.xml.gz",
    "updatefiles/pubmed26n0003.xml.gz",
]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving() as server:
        for name in reversed(NAMES):
            server.add(name, SAMPLE.read_bytes() + name.encode())
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setattr(mirror, "sleep", (waits := []).append)
    return waits


@pytest.fixture
def fetch(server, tmp_path):
    return lambda *options, **more: call_wsd("fetch", tmp_path, "--url", server.url, *options, **more)


def visible(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/[!.]*")}


def test_a_trial_then_the_rest_then_nothing(server, fetch, tmp_path):
    fetch("--first", 1)
    assert visible(tmp_path).keys() == {FIRST, f"{FIRST}.md5"}
    assert "Fetched 2 files" in fetch().stdout and visible(tmp_path) == server.files
    assert [file.path for file in list_inputs(None, [str(tmp_path)]).files] == [
        f"{tmp_path}/{n}" for n in NAMES
    ]
    server.requests.clear()
    assert "Fetched 0 files" in fetch().stdout
    assert server.requests == [("baseline/", 0), ("updatefiles/", 0)]


def test_failures_are_retried_with_longer_waits(server, fetch, tmp_path, waits):
    server.faults = {"baseline/": [503], FIRST: [500, "garbled", "cut", "no ranges"], f"{UPDATE}.md5": [404]}
    fetch()
    assert visible(tmp_path) == server.files and waits == [2, 2, 4, 8, 2]


def test_a_later_run_resumes_within_a_file(server, fetch, tmp_path):
    server.faults = {SECOND: ["cut"]}
    assert_refused(fetch("--retries", 0, check=False), SECOND, "closed before the end")
    assert visible(tmp_path).keys() == {FIRST, f"{FIRST}.md5"}
    assert len(list_inputs(None, [str(tmp_path)]).files) == 1
    fetch()
    assert (SECOND, len(server.files[SECOND]) // 2) in server.requests and visible(tmp_path) == server.files
    assert not list(tmp_path.glob("*/.*"))


def test_a_file_without_its_checksum_is_checked(server, fetch, tmp_path):
    fetch()
    (tmp_path / SECOND).write_bytes(b"something else")
    for name in (FIRST, SECOND):
        (tmp_path / f"{name}.md5").unlink()
    server.requests.clear()
    fetch()
    assert visible(tmp_path) == server.files and (FIRST, 0) not in server.requests


@pytest.mark.parametrize(
    "faults, cause",
    [(["garbled"] * 3, "match its checksum; tried 3 times"), ([403], "Forbidden; tried 1 time")],
)
def test_a_file_that_never_comes(server, fetch, tmp_path, faults, cause):
    server.faults = {FIRST: faults}
    assert_refused(fetch("--retries", 2, check=False), f"{server.url}/{FIRST}", cause)
    assert not visible(tmp_path)


def test_a_new_year_needs_a_new_folder(server, fetch, tmp_path):
    fetch()
    before, server.files = server.files, {}
    assert_refused(fetch(check=False), "lists no MEDLINE files")
    server.add("baseline/pubmed27n0001.xml.gz", b"")
    assert_refused(fetch(check=False), tmp_path, "another baseline year", "--rebuild")
    assert visible(tmp_path) == before


def test_a_second_fetch_and_a_wrong_address_are_refused(fetch, tmp_path):
    with file_lock(tmp_path / ".lock", tmp_path):
        assert_refused(fetch(check=False), "another run is writing here")
    assert_refused(fetch("--url", "pubmed", check=False), "must be an https://")
