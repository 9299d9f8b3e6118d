"""An Airflow DAG that applies NLM's update files every day. It imports nothing from this project.

A scheduled run takes each parameter from the variable WSD_DAG_<NAME> in Airflow's environment, and a run
that is triggered by hand may override it. See docs/operations.md.
"""

import json
import os
import shlex
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import ObjectStoragePath, Param, dag, task
from airflow.sdk.exceptions import AirflowFailException

PARAMETERS = {
    "home": ("/opt/medline-wsd", "The project's checkout, with its .venv"),
    "url": ("https://ftp.ncbi.nlm.nih.gov/pubmed", "The server to mirror"),
    "mirror": ("/data/medline", "The folder for NLM's files, at the same path on every machine"),
    "out": ("/data/wsd", "The output folder or URI"),
    "terms": ("/data/terms.txt", "The terms file"),
    "config": ("", "The settings file; by default conf/cluster.toml"),
    "archive": ("", "The executors' environment; by default build/environment.tar.gz"),
    "driver_memory": ("8g", "The heap of Spark's driver"),
    "options": ("", "More options for `wsd run`, such as --labels FILE or --rebuild"),
}


@task
def fetch(params: dict[str, str] | None = None) -> None:
    assert params
    wsd = Path(params["home"], ".venv", "bin", "wsd")
    subprocess.run([wsd, "fetch", "--url", params["url"], "--", params["mirror"]], check=True)


@task
def arguments(params: dict[str, str] | None = None) -> list[str]:
    """A list, so that no value is ever read by a shell."""
    assert params
    config = params["config"] or f"{params['home']}/conf/cluster.toml"
    named = ["--out", params["out"], "--terms", params["terms"], "--config", config]
    return ["run", params["mirror"], *named, *shlex.split(params["options"])]


def problems(record: dict[str, Any], mirror: Path) -> list[str]:
    """What is wrong with a run, given its record."""
    read = {Path(file["path"]).name for file in record["inputs"]}
    found = {
        "files that weren't read": sorted({file.name for file in mirror.glob("*/*.xml.gz")} - read),
        "gaps in NLM's numbering": record["gaps"],
        "terms that failed": list(record["failed_terms"]),
        "empty tables": [name for name in ("documents", "mentions") if not record["counts"][name]],
    }
    return [f"{what}: {', '.join(names)}" for what, names in found.items() if names]


@task
def check(params: dict[str, str] | None = None) -> dict[str, Any]:
    assert params
    snapshots = (ObjectStoragePath(params["out"]) / "_wsd" / "snapshots").glob("[0-9]*.json")
    record = json.loads(max(snapshots, key=lambda path: int(path.stem)).read_bytes())["run"]
    if wrong := problems(record, Path(params["mirror"])):
        raise AirflowFailException("; ".join(wrong))  # A retry would find the same.
    return record["counts"]


@dag(
    schedule="0 20 * * *",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": int(os.environ.get("WSD_DAG_RETRIES", 3)), "retry_delay": timedelta(minutes=10)},
    params={
        name: Param(os.environ.get(f"WSD_DAG_{name.upper()}", default), type="string", description=about)
        for name, (default, about) in PARAMETERS.items()
    },
)
def medline_wsd() -> None:
    run = SparkSubmitOperator(
        task_id="run",
        application="{{ params.home }}/jobs/submit.py",
        application_args=arguments(),
        name="medline-wsd",
        conf={
            "spark.archives": "{{ params.archive or params.home ~ '/build/environment.tar.gz' }}#environment",
            "spark.driver.memory": "{{ params.driver_memory }}",
            "spark.pyspark.python": "./environment/bin/python",
            "spark.pyspark.driver.python": "{{ params.home }}/.venv/bin/python",
        },
    )
    fetch() >> run >> check()


medline_wsd()
