"""Every command on a small and a large run: WSD_DATA=... python benchmarks/commands.py [CITATIONS...]"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import FOLDER, make_corpus, medline_folder
from measuring import BIN, measure

SUBMIT = Path(__file__).parents[1] / "jobs" / "submit.py"


def commands(files, scratch):
    wsd, out, terms = BIN / "wsd", scratch / "out", ("--terms", medline_folder() / "terms-1000.txt")
    yield "--help", (wsd, "--help")
    yield "run", (wsd, "run", *files, *terms, "--out", out)
    yield "run, nothing new", (wsd, "run", *files, *terms, "--out", out)
    yield (
        "spark-submit",
        (BIN / "spark-submit", SUBMIT, "run", *files, *terms, "--out", scratch / "submitted"),
    )
    yield "tag", (wsd, "tag", *files, "--model", out, "--out", scratch / "tagged")
    yield "discover", (wsd, "discover", *files, "--out", scratch / "terms.csv")
    yield "show", (wsd, "show", out, "PD")
    yield "review", (wsd, "review", out, "--term", "PD", "--out", scratch / "review.csv")
    yield "search", (wsd, "search", out, "PD tremor", "--out", scratch / "hits.csv")
    for form in ("csv", "jsonl", "pubtator", "expanded"):
        yield f"export {form}", (wsd, "export", out, "--format", form, "--out", scratch / f"export.{form}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("citations", type=int, nargs="*", default=[50_000, 1_000_000])
    parser.add_argument("--folder", type=Path, default=FOLDER, help="keeps the corpora, 1.2 GB a million")
    args = parser.parse_args()
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    for citations in args.citations:
        files = make_corpus(args.folder, citations)
        with TemporaryDirectory(dir=args.folder) as scratch:
            for name, command in commands(files, Path(scratch)):
                cost = measure(*command, env=env)
                print(
                    f"{citations:,} citations, {name}: {cost.seconds:.2f} s, {cost.peaks['all']:,} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
