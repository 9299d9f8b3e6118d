"""Installed outside the checkout, with nothing of the checkout on the path."""

import shutil
import sys
import zipfile

import pytest
from job_support import REPOSITORY, SAMPLE, TERMS, WSD, run_process, tables

UV = WSD.with_name("uv")


def succeed(*command, **options):
    result = run_process(*command, env={"PYTHONPATH": ""}, **options)
    assert result.returncode == 0, result.stderr
    return result


def wheel(folder):
    succeed(UV, "build", "--wheel", "--out-dir", folder, REPOSITORY)
    (file,) = folder.glob("*.whl")
    with zipfile.ZipFile(file) as archive:
        packages = {name.partition("/")[0] for name in archive.namelist() if ".dist-info" not in name}
    assert packages == {"wsd_core", "wsd_jobs"}
    return file


def git_url(folder):
    """Of the working tree, so that it has what isn't committed yet."""
    shutil.copytree(REPOSITORY, folder, ignore=shutil.ignore_patterns(".*", "build", "out", "__pycache__"))
    git = "git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        succeed(*git, *step)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_wsd_runs(sample_run, tmp_path, source):
    environment, lock = tmp_path / "environment", REPOSITORY / "requirements-dev.lock"
    succeed(UV, "venv", "--python", sys.executable, environment)
    succeed(UV, "pip", "install", "--python", environment, "--constraint", lock, source(tmp_path / "source"))
    result = succeed(environment / "bin" / "wsd", "run", SAMPLE, *TERMS, "--out", "out", cwd=tmp_path)
    assert "Wrote out" in result.stdout and tables(tmp_path / "out") == tables(sample_run[0])
    shutil.rmtree(environment)
