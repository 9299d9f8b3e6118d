"""`wsd run` beside the usual script: WSD_DATA=... python benchmarks/job.py [CITATIONS...]

Prints wall time, stage times and peak memory. Other options go to `wsd run`.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import FOLDER, make_corpus, medline_folder
from measuring import BIN, measure

PEER = Path(__file__).with_name("peer.py")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("citations", type=int, nargs="*", default=[1_000_000])
    parser.add_argument("--folder", type=Path, default=FOLDER, help="keeps the corpora, 1.2 GB a million")
    args, options = parser.parse_known_args()
    terms = medline_folder() / "terms-1000.txt"
    for citations in args.citations:
        files = make_corpus(args.folder, citations)
        with TemporaryDirectory(dir=args.folder) as out:
            ours = measure(BIN / "wsd", "run", *files, "--terms", terms, "--out", f"{out}/wsd", *options)
            print(f"{citations:,} citations\n  wsd: {ours}")
            print("  stages:", json.loads(Path(out, "wsd/run.json").read_text())["seconds"], flush=True)
            peer = measure(sys.executable, PEER, terms, f"{out}/peer.parquet", *files)
            print(f"  peer: {peer}\n  wsd is {peer.seconds / ours.seconds:.2f} times as fast", flush=True)


if __name__ == "__main__":
    main()
