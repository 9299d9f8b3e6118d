"""How `wsd run` grows with citations, terms, mentions and cores: WSD_DATA=... python benchmarks/scaling.py"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import FOLDER, PROSE, make_corpus, medline_folder, real_citations
from measuring import BIN, measure

# Citations, terms (a word, or so many of the commonest tokens in capitals) and what the command starts with.
CASES = {
    "200,000 citations": (200_000, 1000, ()),
    "1,000,000 citations": (1_000_000, 1000, ()),
    "2,000,000 citations": (2_000_000, 1000, ()),
    "one core": (1_000_000, 1000, ("taskset", "--cpu-list", "0")),
    "10,000 terms": (1_000_000, 10_000, ()),
    "one common word": (1_000_000, "with", ()),
}


def terms_text(terms):
    if terms == 1000:
        return (medline_folder() / "terms-1000.txt").read_text()
    if isinstance(terms, str):
        return terms
    prose = b" ".join(
        text for file in real_citations() for each in file for text in PROSE.findall(each.after)
    )
    tokens = Counter(re.findall(rb"\b[A-Z][A-Z0-9]+\b", prose))
    return b"\n".join(token for token, _ in tokens.most_common(terms)).decode()


def longest_wait(log):
    """The most seconds for which any Spark stage had only one task left to run."""
    spans = defaultdict(list)
    for event in map(json.loads, log.open()):
        if event["Event"] == "SparkListenerTaskEnd":
            spans[event["Stage ID"]].append(
                (event["Task Info"]["Finish Time"], event["Task Info"]["Launch Time"])
            )
    waits = []
    for *others, (finish, launch) in map(sorted, spans.values()):
        waits.append(finish - max([launch, *(end for end, _ in others)]))
    return max(waits) / 1000


def run(name, folder):
    citations, terms, prefix = CASES[name]
    files = make_corpus(folder, citations)
    with TemporaryDirectory(dir=folder.resolve()) as temporary:
        (listed := Path(temporary, "terms.txt")).write_text(terms_text(terms))
        logging = {"enabled": "true", "dir": temporary, "compress": "false", "rolling.enabled": "false"}
        options = [f"--set=spark.spark.eventLog.{key}={value}" for key, value in logging.items()]
        out = Path(temporary, "out")
        cost = measure(*prefix, BIN / "wsd", "run", *files, "--terms", listed, "--out", out, *options)
        record, wait = json.loads((out / "run.json").read_text()), longest_wait(*out.parent.glob("local-*"))
        stored = sum(file.stat().st_size for file in out.glob("_wsd/parts/**/*") if file.is_file())
    counts = {key: record["counts"][key] for key in ("terms", "mentions")}
    print(
        f"{name}: {cost}\n  {counts}; {stored >> 20:,} MB stored; longest wait for a last task {wait:.1f} s"
    )
    print("  stages:", record["seconds"], flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="by default, all")
    parser.add_argument("--folder", type=Path, default=FOLDER, help="keeps the corpora, 1.2 GB a million")
    args = parser.parse_args()
    for name in args.case or CASES:
        run(name, args.folder)


if __name__ == "__main__":
    main()
