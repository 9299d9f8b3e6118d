"""A standalone master and two workers on the loopback address, whose only code is in the archive."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pyspark
import pytest
from job_support import (
    REPOSITORY,
    SAMPLE,
    TERMS,
    WSD,
    listed_tables,
    record,
    run_process,
    tables,
    write_medline,
)
from mirror_server import serving

from wsd_jobs.java import java_environment

SPARK_HOME = Path(pyspark.__file__).parent
ARCHIVE, AIRFLOW = REPOSITORY / "build" / "environment.tar.gz", REPOSITORY / "build" / "airflow" / "bin"
SETTINGS = """
[spark]
"spark.driver.host" = "127.0.0.1"
"spark.ui.enabled" = false
"spark.cores.max" = 2
"spark.scheduler.minRegisteredResourcesRatio" = 1.0
"spark.executor.extraJavaOptions" = "-XX:TieredStopAtLevel=1"
"spark.sql.shuffle.partitions" = 4
"""


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # the group that it was started in: a worker's executors too
    process.wait()


def wait_for(log, text, process):
    deadline = time.monotonic() + 600
    while text not in log.read_text():
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


@pytest.fixture
def cluster(tmp_path):
    assert ARCHIVE.exists(), "run these tests with `make test-deployment`"
    environment = os.environ | java_environment() | {"SPARK_HOME": str(SPARK_HOME)}
    environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(tmp_path), "no_proxy": "*"}
    environment |= {"SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1"}
    environment |= {"SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1"}
    environment.pop("PYSPARK_PYTHON", None)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"spark://127.0.0.1:{port}"
    (settings := tmp_path / "settings.toml").write_text(SETTINGS)

    with ExitStack() as running:

        def start(name, *command, **variables):
            with (log := tmp_path / f"{name}.log").open("w") as file:
                options = {
                    "stdout": file,
                    "stderr": file,
                    "env": environment | variables,
                    "start_new_session": True,
                }
                process = subprocess.Popen(list(map(str, command)), cwd=tmp_path, **options)
            running.callback(kill, process)
            return process, log

        def daemon(name, kind, ready, *options):
            command = SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}"
            process, log = start(
                name, *command, "--host", "127.0.0.1", "--webui-port", 0, *options, PYTHONPATH=""
            )
            wait_for(log, ready, process)
            return process

        daemon("master", "master.Master", "ALIVE", "--port", port)
        sizes = "--cores", 1, "--memory", "2g"
        workers = [
            daemon(
                name, "worker.Worker", "Successfully registered", *sizes, "--work-dir", tmp_path / name, url
            )
            for name in ("worker1", "worker2")
        ]
        yield SimpleNamespace(
            url=url, workers=workers, start=start, settings=settings, environment=environment
        )
    for name in ("worker1", "worker2"):
        shutil.rmtree(tmp_path / name, ignore_errors=True)  # Each holds an unpacked archive.


def test_spark_submit_to_a_uri_with_a_worker_killed_midway(cluster, sample_run, tmp_path):
    conf = {
        "spark.pyspark.python": "./environment/bin/python",
        "spark.pyspark.driver.python": sys.executable,
        "spark.hadoop.fs.viewfs.mounttable.test.link./data": tmp_path.as_uri(),
    }
    submit = [
        SPARK_HOME / "bin" / "spark-submit",
        "--master",
        cluster.url,
        "--archives",
        f"{ARCHIVE}#environment",
    ]
    submit += [part for key, value in conf.items() for part in ("--conf", f"{key}={value}")]
    command = "run", SAMPLE, *TERMS, "--config", cluster.settings, "--out", "viewfs://test/data/out"
    driver, log = cluster.start("driver", *submit, REPOSITORY / "jobs" / "submit.py", *command)
    wait_for(log, "statistics: ", driver)
    time.sleep(1)  # into the fitting
    kill(cluster.workers[0])
    assert driver.wait(600) == 0 and "Lost executor" in log.read_text(), log.read_text()
    assert listed_tables(tmp_path / "out") == tables(sample_run[0])
    assert any(tmp_path.glob("worker2/*/*/environment/lib/*/site-packages/wsd_core"))


def test_the_airflow_dag(cluster, sample_run, tmp_path):
    out = tmp_path / "out"
    with serving() as server:
        parameters = {"home": REPOSITORY, "url": server.url, "mirror": tmp_path / "mirror", "out": out}
        parameters |= {"terms": TERMS[1], "config": cluster.settings}
        environment = cluster.environment | {f"WSD_DAG_{name.upper()}": v for name, v in parameters.items()}
        environment |= {
            "AIRFLOW_HOME": tmp_path / "airflow",
            "AIRFLOW__CORE__DAGS_FOLDER": tmp_path / "dags",
            "AIRFLOW__CORE__LOAD_EXAMPLES": False,
            "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": cluster.url}),
            "PATH": f"{WSD.parent}:{os.environ['PATH']}",
            "WSD_DAG_RETRIES": 0,
        }
        (tmp_path / "dags").mkdir()
        shutil.copy(REPOSITORY / "jobs" / "airflow_dag.py", tmp_path / "dags")

        def airflow(*arguments):
            return run_process(AIRFLOW / "airflow", *arguments, env=environment, cwd=tmp_path)

        assert airflow("db", "migrate").returncode == 0
        server.add("baseline/pubmed26n0001.xml.gz", SAMPLE.read_bytes())
        result = airflow("dags", "test", "medline_wsd")
        assert result.returncode == 0 and "state=success" in result.stdout, result.stdout + result.stderr
        assert tables(out) == tables(sample_run[0])

        deletion = write_medline(tmp_path / "deletion.xml", [(99000101, 1, None)])
        server.add("updatefiles/pubmed26n0003.xml.gz", deletion.read_bytes())
        result = airflow("dags", "test", "medline_wsd")
        assert result.returncode != 0 and "gaps in NLM's numbering: pubmed26n0002" in result.stdout, result
        assert (record(out)["counts"]["files_read"], record(out)["counts"]["documents"]) == (1, 108)
