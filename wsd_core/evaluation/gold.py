"""Labelled terms in memory, from a corpus with a gold file or from Senseval files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from wsd_core.corpus import Corpus
from wsd_core.errors import InputError
from wsd_core.evaluation.scores import NO_SENSE
from wsd_core.features.contexts import Contexts
from wsd_core.reading.corpus import read_records
from wsd_core.reading.files import order_files
from wsd_core.reading.senseval import Instance, is_senseval, read_senseval
from wsd_core.reading.spans import read_labels, read_mentions

SPAN = ["term", "doc_id", "start", "end"]
MAX_DOCUMENTS = 500_000


class LabelledTerm(NamedTuple):
    contexts: Contexts
    gold: np.ndarray  # each mention's sense, or `NO_SENSE`


def read_gold(path: Path) -> pd.DataFrame:
    gold = read_labels(path).to_pandas()
    if gold.empty:
        raise InputError(f"{path}: no row has a sense filled in")
    return gold


def _texts(paths: Sequence[Path], columns: Mapping[str, str]) -> dict[str, str]:
    """By id. As in a run, the last event for a PMID and version wins, and then the highest version."""
    events: dict[tuple[int, str], str | None] = {}
    for name in order_files(list(map(str, paths))):
        if Path(name).is_dir():
            raise InputError(f"{name}: is a folder; name the corpus files, as in {Path(name, '*.xml.gz')}")
        with Path(name).open("rb") as stream:
            for row in (
                row for batch in read_records(name, stream, None, columns) for row in batch.to_pylist()
            ):
                key = row["version"] or 0, row["doc_id"]
                if row["version"] is None and events.get(key) not in (None, row["text"]):
                    raise InputError(
                        f"{name}, record {row['position']}: the id {key[1]!r} has another text already"
                    )
                events[key] = row["text"]
                if len(events) > MAX_DOCUMENTS:
                    raise InputError(f"{name}: past the limit of {MAX_DOCUMENTS:,} documents in memory")
    return {doc_id: text for (_, doc_id), text in sorted(events.items()) if text}


def _check_spans(path: Path, spans: pd.DataFrame, texts: Mapping[str, str]) -> None:
    lengths = spans["doc_id"].map({doc_id: len(text) for doc_id, text in texts.items()})
    problems = {"isn't in the corpus": lengths.isna(), "ends before the span does": spans["end"] > lengths}
    for problem, rows in problems.items():
        if rows.any():
            first = spans[rows].iloc[0]
            raise InputError(
                f"{path}, line {first['row']}: the document {first['doc_id']!r} {problem} "
                f"(such rows: {rows.sum():,})"
            )


def _by_term(texts: Mapping[str, str], spans: pd.DataFrame, seed: int) -> list[LabelledTerm]:
    """The terms that have a gold sense."""
    corpus = Corpus(list(texts.values()), list(texts), seed)
    spans = spans.assign(doc=pd.Index(list(texts)).get_indexer(spans["doc_id"]))
    place = ["doc", "start", "end"]
    return [
        LabelledTerm(corpus.contexts_at(str(term), rows[place].to_numpy()), rows["sense"].to_numpy(str))
        for term, rows in spans.sort_values(place).groupby("term")
        if (rows["sense"] != NO_SENSE).any()
    ]


def _from_senseval(paths: Sequence[Path], seed: int) -> list[LabelledTerm]:
    spans = pd.DataFrame(
        [found for path in sorted(paths) for found in read_senseval(path)], columns=Instance._fields
    )
    if (spans["sense"] == NO_SENSE).all():
        raise InputError(f"{paths[0]}: no instance has an <answer>")
    spans["doc_id"] = spans.index.astype(str)
    return _by_term(dict(zip(spans["doc_id"], spans["text"], strict=True)), spans, seed)


def load_terms(
    inputs: Sequence[Path],
    gold: Path | None = None,
    mentions: Path | None = None,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
) -> list[LabelledTerm]:
    """The gold spans, and any others in `mentions` as unlabelled examples."""
    if gold is None:
        for path in inputs:
            if not is_senseval(path):
                raise InputError(f"{path}: isn't Senseval XML, so its senses must come from --gold")
        if mentions:
            raise InputError("--mentions needs --gold: Senseval XML marks its own mentions")
        return _from_senseval(inputs, seed)
    spans, texts = read_gold(gold), _texts(inputs, columns or {})
    _check_spans(gold, spans, texts)
    if mentions:
        _check_spans(mentions, others := read_mentions(mentions).to_pandas(), texts)
        spans = spans.merge(others[SPAN], on=SPAN, how="outer").fillna({"sense": NO_SENSE})
    return _by_term(texts, spans, seed)
