"""`wsd run` beside the usual script: WSD_DATA=... python benchmarks/job.py FOLDER [CITATIONS...]

Prints wall time, stage times and peak memory. FOLDER keeps the generated corpora, about 1.2 GB a million.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from corpora import make_corpus, medline_folder

BIN = Path(sys.executable).parent


def measure(command):
    """Seconds, and peak megabytes in all and for the largest process of each kind."""
    started, peaks = time.perf_counter(), Counter()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = {
                each: each.memory_info().rss >> 20 for each in (process, *process.children(recursive=True))
            }
            peaks["all"] = max(peaks["all"], sum(sizes.values()))
            for each, size in sizes.items():
                kind = "driver" if each == process else "JVM" if each.name() == "java" else "worker"
                peaks[kind] = max(peaks[kind], size)
        time.sleep(0.25)
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, dict(peaks)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `wsd run`.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("citations", type=int, nargs="*", default=[1_000_000])
    parser.add_argument("--perturb", action="store_true", help="let the vocabulary grow with the copies")
    parser.add_argument("--only", choices=["wsd", "peer"])
    parser.add_argument("--terms", type=Path)
    args, options = parser.parse_known_args()
    terms = args.terms or medline_folder() / "terms-1000.txt"
    for citations in args.citations:
        files, seconds = make_corpus(args.folder, citations, args.perturb), {}
        with TemporaryDirectory(dir=args.folder) as out:
            commands = {
                "wsd": [BIN / "wsd", "run", *files, "--terms", terms, "--out", f"{out}/wsd", *options],
                "peer": [
                    sys.executable,
                    Path(__file__).with_name("peer.py"),
                    terms,
                    f"{out}/peer.parquet",
                    *files,
                ],
            }
            for name in [args.only] if args.only else commands:
                seconds[name], peaks = measure(commands[name])
                print(f"{citations:,} citations, {name}: {seconds[name]:.1f} s; peak MB {peaks}", flush=True)
                if name == "wsd":
                    print(
                        "  stages:", json.loads(Path(out, "wsd/run.json").read_text())["seconds"], flush=True
                    )
        if len(seconds) == 2:
            print(f"  wsd is {seconds['peer'] / seconds['wsd']:.2f} times as fast")


if __name__ == "__main__":
    main()
