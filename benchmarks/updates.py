"""The time of an update that revises scattered PMIDs, beside that of the full run.

    python benchmarks/updates.py [--citations 1000000] [--revised 10000] [--folder build/corpora]

Both use the 1,000 terms in $WSD_DATA/medline. Start-up is the time outside the stages in run.json.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import FOLDER, make_corpus, medline_folder, real_citations, write_file

TARGET = 1 / 3


def run(name: str, files: list[Path], out: Path, options: list[str]) -> float:
    """Print a run's times, and return the seconds in its stages."""
    wsd, terms = Path(sys.executable).with_name("wsd"), medline_folder() / "terms-1000.txt"
    started = time.perf_counter()
    subprocess.run(
        [wsd, "run", *files, "--terms", terms, "--out", out, *options], check=True, stdout=subprocess.DEVNULL
    )
    wall, record = time.perf_counter() - started, json.loads((out / "run.json").read_bytes())
    stages = sum(seconds for stage, seconds in record["seconds"].items() if stage != "total")
    counts = record["counts"]
    print(
        f"{name}: {wall:.1f} s, {stages:.1f} s in stages; files read: {counts['files_read']}, terms fitted: "
        f"{len(record['fitted_terms']):,}, documents: {counts['documents']:,}",
        flush=True,
    )
    return stages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--citations", type=int, default=1_000_000)
    parser.add_argument("--revised", type=int, default=10_000)
    parser.add_argument("--folder", type=Path, default=FOLDER, help="keeps the corpus")
    chosen, options = parser.parse_known_args()  # The others go to `wsd run`.
    files, draw = make_corpus(chosen.folder, chosen.citations), random.Random(0)
    with TemporaryDirectory(dir=chosen.folder) as scratch:
        update, out = Path(scratch, f"pubmed26n{len(files) + 1:04d}.xml.gz"), Path(scratch, "out")
        # Each revision brings another citation's text.
        texts = [each for file in real_citations() for each in file if b'Version="1"' in each.before]
        write_file(
            update,
            draw.choices(texts, k=chosen.revised),
            draw.sample(range(1, chosen.citations + 1), chosen.revised),
        )
        full = run("full run", files, out, options)
        share = run("update", [*files, update], out, options) / full
    print(f"The update takes {share:.0%} of the full run's time in stages (target: at most {TARGET:.0%}).")


if __name__ == "__main__":
    main()
