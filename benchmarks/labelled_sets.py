"""Load a labelled set from the folder that WSD_DATA names."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from wsd_core import Corpus
from wsd_core.features.contexts import Contexts

SETS = ("abbreviations", "pseudowords", "senseval")

LabelledTerms = list[tuple[Contexts, np.ndarray]]


def data_folder() -> Path:
    if not os.environ.get("WSD_DATA"):
        raise SystemExit("set WSD_DATA to the folder that docs/development.md describes")
    return Path(os.environ["WSD_DATA"])


def read_lines(path: Path) -> pd.DataFrame:
    return pd.read_json(path, lines=True, dtype=False)


def load_set(name: str) -> tuple[Corpus, LabelledTerms]:
    """The corpus, and for each term its contexts and each mention's gold sense: "" where it isn't scored."""
    folder = data_folder() / "sets" / name
    documents = read_lines(folder / "corpus.jsonl.gz")
    corpus = Corpus(documents["text"].tolist(), documents["id"].tolist())
    key = ["term", "doc_id", "start"]
    gold = read_lines(folder / "gold.jsonl")[[*key, "sense"]]
    mentions = read_lines(folder / "mentions.jsonl").merge(gold, on=key, how="left")
    mentions["doc"] = pd.Index(documents["id"]).get_indexer(mentions["doc_id"])
    return corpus, [
        (
            corpus.contexts_at(term, rows[["doc", "start", "end"]].to_numpy()),
            rows["sense"].fillna("").to_numpy(str),
        )
        for term, rows in mentions.sort_values(["doc", "start", "end"]).groupby("term")
    ]
