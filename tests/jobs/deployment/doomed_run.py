"""`wsd`, killed at a moment:  python doomed_run.py STAGE|publish ARGUMENT..."""

import os
import signal
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from wsd_jobs.cli import main
from wsd_jobs.progress import Stages
from wsd_jobs.stages import ingest
from wsd_jobs.storage import links

moment, *arguments = sys.argv[1:]
out, real_stage = Path(arguments[arguments.index("--out") + 1]), Stages.__call__


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_midway():
    while not any(out.glob("_wsd/staged/*/part-*")):
        time.sleep(0.01)
    time.sleep(0 if moment == "ingest" else 0.4)
    die()


@contextmanager
def stage(self, name):
    with real_stage(self, name):
        if name == moment:
            threading.Thread(target=die_midway, daemon=True).start()
        yield
        if name == moment:
            die()


Stages.__call__, ingest.TASK_BYTES = stage, 1
if moment == "publish":
    links.flush = die  # between making the new links and moving the pointer
main(arguments)
