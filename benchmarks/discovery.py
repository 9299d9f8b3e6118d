"""How well discovery finds ambiguous terms: WSD_DATA=... python benchmarks/discovery.py [--list]"""

import sys
import time

import pandas as pd
from labelled_sets import data_folder, read_lines

from wsd_core import Corpus
from wsd_core.discovery import ABBREVIATIONS, defined_pairs, rank_abbreviations, rank_words


def labelled_set(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The documents, and whether each term has several senses."""
    folder = data_folder() / "sets" / name
    senses = read_lines(folder / "gold.jsonl").groupby("term")["sense"].nunique()
    return read_lines(folder / "corpus.jsonl.gz"), senses > 1


def abbreviations() -> None:
    documents, ambiguous = labelled_set("abbreviations")
    found = rank_abbreviations(defined_pairs(documents["text"].tolist()))["term"].to_pylist()
    for top in (50, ABBREVIATIONS):
        listed = ambiguous.index.isin(found[:top])
        print(
            f"abbreviations, top {len(found[:top])}: {(listed & ambiguous).sum()} of {ambiguous.sum()} "
            f"ambiguous terms, and {(listed & ~ambiguous).sum()} of {(~ambiguous).sum()} with one sense"
        )


def words() -> None:
    documents, ambiguous = labelled_set("pseudowords")
    found = rank_words(Corpus(documents["text"].tolist(), documents["id"].tolist()))["term"].to_pylist()
    listed = ambiguous.index.isin(found[:100])
    print(
        f"pseudowords, top {len(found[:100])}: {(listed & ambiguous).sum()} of {ambiguous.sum()} "
        f"ambiguous terms, and {(listed & ~ambiguous).sum()} of {(~ambiguous).sum()} with one sense"
    )


def abstracts() -> None:
    texts = pd.concat(map(read_lines, sorted((data_folder() / "abstracts").glob("*.jsonl.gz"))))["text"]
    started = time.process_time()
    ranked = rank_abbreviations(defined_pairs(texts.tolist()))
    print(f"{len(texts):,} abstracts: {len(ranked):,} abbreviations, {time.process_time() - started:.1f} s")
    for row in ranked[:50].to_pylist() if "--list" in sys.argv else []:
        print(f"{row['term']}\t{row['score']:.0f}\t{row['evidence']}")


if __name__ == "__main__":
    abbreviations()
    words()
    abstracts()
