"""Finished runs against gold labels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_core.errors import InputError
from wsd_core.evaluation.gold import SPAN
from wsd_core.evaluation.results import Trial
from wsd_core.evaluation.scores import NO_SENSE


def _answers(run: Path, gold: pd.DataFrame) -> pd.DataFrame:
    """The run's `sense` and `source` for each gold row, in order. Only those rows are ever in memory."""
    wanted = pc.field("term").isin(gold["term"].unique()) & pc.field("doc_id").isin(gold["doc_id"].unique())
    try:
        found = pq.read_table(
            run / "mentions", columns=[*SPAN, "sense", "source"], filters=wanted
        ).to_pandas()
    except (FileNotFoundError, NotADirectoryError, pa.ArrowInvalid):
        raise InputError(f"{run}: holds no mentions table; give the --out folder of a finished run") from None
    answers = gold[SPAN].merge(found, on=SPAN, how="left")
    if answers["sense"].isna().all():
        raise InputError(
            f"{run}: has a sense for none of the gold spans; term, doc_id, start and end must agree"
        )
    return answers.fillna({"sense": NO_SENSE})


def run_trials(runs: Sequence[Path], gold: pd.DataFrame, by_name: bool | None = None) -> Iterator[Trial]:
    """A mention that any run was given as a label is left out.

    By default a term is scored by name if the run had labels for it, or uses only the gold's names.
    """
    answers = {str(run): _answers(run, gold) for run in runs}
    taught = pd.concat([found["source"] == "label" for found in answers.values()], axis=1).any(axis=1)
    if taught.all():
        raise InputError("every gold mention was given to the run as a label; hold some out to score it")
    for run, found in answers.items():
        with_labels = set(found["term"][found["source"] == "label"])
        for term, rows in gold[~taught].groupby("term"):
            truth, predicted = (
                table["sense"].str.casefold().to_numpy(str) for table in (rows, found.loc[rows.index])
            )
            named = term in with_labels or set(predicted) <= {NO_SENSE, *truth}
            yield Trial(run, str(term), truth, predicted, named if by_name is None else by_name)
