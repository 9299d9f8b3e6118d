"""Scores of systems on terms, gathered into tables."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wsd_core.evaluation.scores import Scores, compare, score

CONDITION = ["labelled", "unlabelled"]


class Trial(NamedTuple):
    """One system's answers for one term's test mentions."""

    system: str
    term: str
    gold: np.ndarray
    predicted: np.ndarray
    by_name: bool  # or else clusters are matched to senses first
    labelled: str = ""  # amounts, as the user would write them
    unlabelled: str = ""
    split: int = 0


def _text(table: pd.DataFrame) -> str:
    unused = [column for column in CONDITION if set(table[column]) <= {"", "all"}]
    significant = dict.fromkeys({"p", "mcnemar_p"} & set(table), "{:.2g}".format)
    return table.drop(columns=unused).to_string(
        index=False, float_format="{:.3f}".format, formatters=significant
    )


class Results:
    """`terms` holds means over splits, `overall` their means over terms, and `tests` the comparisons."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        rows, self._right = [], dict[tuple[str, str], dict[str, list[np.ndarray]]]()
        for trial in trials:
            scores, right = score(trial.gold, trial.predicted, trial.by_name)
            missing = int((trial.predicted == "").sum())
            rows.append(trial._asdict() | scores._asdict() | {"mentions": len(right), "missing": missing})
            del rows[-1]["gold"], rows[-1]["predicted"]
            if trial.split == 0:  # Later splits test the same mentions again, which would inflate a test.
                systems = self._right.setdefault((trial.labelled, trial.unlabelled), {})
                systems.setdefault(trial.system, []).append(right)
        table, keys, figures = pd.DataFrame(rows), ["system", *CONDITION], list(Scores._fields)
        by_term = table.groupby([*keys, "term"], sort=False)
        counts = by_term[["mentions", "missing"]].mean().round().astype(int)
        scored_by = by_term["by_name"].all().map({True: "name", False: "match"}).rename("scored_by")
        self.terms = pd.concat([counts, scored_by, by_term[figures].mean()], axis=1).reset_index()
        by_split = table.groupby([*keys, "split"], sort=False)[figures].mean().groupby(keys, sort=False)
        self.overall = by_split.mean().assign(accuracy_sd=by_split["accuracy"].std(ddof=0)).reset_index()

    @property
    def tests(self) -> pd.DataFrame:
        """The first system against each other one, on the first split's mentions of all terms."""
        rows = []
        for condition, systems in self._right.items():
            (first, right), *others = ((name, np.concatenate(parts)) for name, parts in systems.items())
            rows += [
                {"first": first, "second": name, **dict(zip(CONDITION, condition, strict=True))}
                | compare(right, other)._asdict()
                for name, other in others
            ]
        return pd.DataFrame(rows)

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dict("records") for name in ("overall", "terms", "tests")}

    def as_text(self) -> str:
        tables = {"By term": self.terms, "Mean over terms": self.overall, "Chi-squared tests": self.tests}
        return "\n\n".join(f"{title}\n{_text(table)}" for title, table in tables.items() if len(table))
