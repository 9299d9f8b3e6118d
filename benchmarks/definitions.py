"""Accuracy and speed of definition mining and grouping: WSD_DATA=... python benchmarks/definitions.py"""

import gzip
import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa

from wsd_core.definitions.long_forms import group_long_forms, long_form_key
from wsd_core.definitions.mining import find_definitions

Pairs = set[tuple[str, str]]


def read_gold(path: Path) -> tuple[list[str], list[Pairs]]:
    texts, gold = [], []
    for document in ElementTree.parse(path).iter("document"):
        texts.append("\n".join(passage.findtext("text", "") for passage in document.iter("passage")))
        forms = {note.get("id"): note.findtext("text", "").strip() for note in document.iter("annotation")}
        relations = [
            {node.get("role"): forms[node.get("refid")] for node in relation.iter("node")}
            for relation in document.iter("relation")
        ]
        gold.append({(relation["ShortForm"], relation["LongForm"]) for relation in relations})
    return texts, gold


def mined_pairs(texts: list[str]) -> list[Pairs]:
    """Each text's pairs; a doubtful one counts only if these texts attest it."""
    rows = find_definitions(texts).to_pylist()
    keys = [(row["short_form"], long_form_key(row["long_form"])) for row in rows]
    attested = {key for key, row in zip(keys, rows, strict=True) if not row["needs_support"]}
    pairs: list[Pairs] = [set() for _ in texts]
    for key, row in zip(keys, rows, strict=True):
        if key in attested:
            pairs[row["doc"]].add((row["short_form"], row["long_form"]))
    return pairs


def report_accuracy(path: Path) -> None:
    texts, gold = read_gold(path)
    found = mined_pairs(texts)
    for name, part in ("even", slice(0, None, 2)), ("odd", slice(1, None, 2)), ("all", slice(None)):
        right = sum(len(a & b) for a, b in zip(found[part], gold[part], strict=True))
        claimed, true = sum(map(len, found[part])), sum(map(len, gold[part]))
        print(
            f"{path.name} {name}: precision {right / claimed:.3f}, recall {right / true:.3f}, "
            f"F1 {2 * right / (claimed + true):.3f}"
        )


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least of several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def read_abstracts(folder: Path) -> list[str]:
    texts = []
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            texts += [f"{record.get('title') or ''}\n{record['text']}" for record in map(json.loads, lines)]
    return texts


def report_mining_speed(texts: list[str]) -> None:
    column = pa.array(texts, pa.large_string())
    print(f"{len(texts) / cpu_seconds(lambda: find_definitions(column)):,.0f} abstracts a second")
    singly = cpu_seconds(lambda: [find_definitions([text]) for text in texts[:1000]])
    print(f"{singly * 1000:.0f} µs for one abstract alone")
    for pattern in "(", "()", "((a) ", "a b (AB) ", "aaaaaaaaaaaa (AAAAAAAAAAAAAB, AAAAAAAAB) ":
        hostile = [[pattern * (size // len(pattern))] for size in (10**6, 4 * 10**6)]
        small, large = (cpu_seconds(partial(find_definitions, text), 2) for text in hostile)
        print(f"{pattern!r} repeated: {small:.3f} s for 1 MB, {large:.3f} s for 4 MB")


def report_grouping_speed(texts: list[str]) -> None:
    """Each set of long forms is timed once, since a second run would find its words cached."""
    terms: dict[str, Counter[str]] = defaultdict(Counter)
    for row in find_definitions(texts).select(["short_form", "long_form"]).to_pylist():
        terms[row["short_form"]][row["long_form"]] += 1
    common = sorted(terms, key=lambda term: -terms[term].total())
    seconds = cpu_seconds(lambda: [group_long_forms(term, terms[term]) for term in common[:150]], 1)
    print(f"{seconds / 150 * 1000:.1f} ms to group each of the 150 commonest short forms")
    many = dict([item for term in common[150:] for item in terms[term].items()][:1000])
    print(f"{cpu_seconds(lambda: group_long_forms('AB', many), 1):.2f} s to group {len(many)} long forms")


if __name__ == "__main__":
    data = Path(os.environ["WSD_DATA"])
    print(f"{cpu_seconds(lambda: find_definitions(['']), 1):.1f} s for the first call")
    for gold_file in sorted((data / "definitions").glob("*_gold.xml")):
        report_accuracy(gold_file)
    abstracts = read_abstracts(data / "abstracts")
    report_mining_speed(abstracts)
    report_grouping_speed(abstracts)
