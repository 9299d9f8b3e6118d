"""CPU time and peak memory of reading MEDLINE XML into documents, beside pubmed_parser.

    python benchmarks/reading.py [FILE...]      by default, the files in $WSD_DATA/medline

Each reading runs in a fresh process. Time leaves out imports; memory is the whole process's.
"""

import argparse
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

Reader = Callable[[Path], int]


def load_ours() -> Reader:
    import pyarrow as pa

    from wsd_core.reading.corpus import read_records

    pa.array([])  # PyArrow imports pandas on first use

    def read(path: Path) -> int:
        with path.open("rb") as stream:
            return sum(map(len, read_records(str(path), stream)))

    return read


def load_pubmed_parser() -> Reader:
    from pubmed_parser import parse_medline_xml

    return lambda path: sum(1 for _ in parse_medline_xml(str(path)))


def measure(load: Callable[[], Reader], path: Path) -> tuple[int, float, float]:
    """Records, CPU seconds and peak megabytes."""
    read = load()
    start = time.process_time()
    records = read(path)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return records, seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="report the median of this many (default 3)")
    arguments = parser.parse_args()
    files = arguments.files or sorted(Path(os.environ.get("WSD_DATA", ""), "medline").glob("*.xml.gz"))
    if not files:
        parser.error("name MEDLINE files, or set WSD_DATA")
    print("| File | Reader | Records | CPU seconds | Against ours | Peak MB |\n|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for path in files:
            ours = 0.0
            for reader, load in [("medline-wsd", load_ours), ("pubmed_parser", load_pubmed_parser)]:
                runs = [pool.submit(measure, load, path).result() for _ in range(arguments.runs)]
                records, seconds, peak = map(statistics.median, zip(*runs, strict=True))
                ours = ours or seconds
                figures = f"{records:,} | {seconds:.2f} | {seconds / ours:.1f}x | {peak:.0f}"
                print(f"| {path.name} | {reader} | {figures} |")


if __name__ == "__main__":
    main()
