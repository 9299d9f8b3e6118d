import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from wsd_jobs.cli import main


class Result(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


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

    with spark_session(Settings(master="local[2]")) as session:
        yield session


@pytest.fixture(scope="session")
def wsd(spark):
    """Run the `wsd` command in this process. It must succeed, unless `check=False`."""

    def run(*arguments, check=True):
        code = 0
        with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as ended:
                code = ended.code or 0
            if isinstance(code, str):  # as the interpreter treats it
                print(code, file=stderr)
                code = 1
        assert code == 0 or not check, stderr.getvalue()
        return Result(code, stdout.getvalue(), stderr.getvalue())

    return run
