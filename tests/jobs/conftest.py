import shutil

import pytest
from job_support import SAMPLE, TERMS, call_wsd


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker("spark")


@pytest.fixture(scope="session")
def spark():
    """The one session that all in-process runs borrow."""
    from wsd_jobs.session import spark_session
    from wsd_jobs.settings import Settings

    with spark_session(Settings(master="local[2]"), corpus_bytes=0) as session:
        yield session


@pytest.fixture(scope="session")
def wsd(spark):
    """`call_wsd`, on the shared session."""
    return call_wsd


@pytest.fixture(scope="session")
def sample_run(wsd, tmp_path_factory):
    """The output of the default method on the sample, and what was printed. Don't change it."""
    out = tmp_path_factory.mktemp("sample") / "out"
    return out, wsd("run", SAMPLE, *TERMS, "--out", out)


@pytest.fixture
def sample_copy(sample_run, tmp_path):
    return shutil.copytree(sample_run[0], tmp_path / "out", symlinks=True)
