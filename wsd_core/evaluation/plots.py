"""Pictures of results. The file's suffix chooses the format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wsd_core.evaluation.results import CONDITION, Results
from wsd_core.evaluation.search import Search

MAX_TERMS = 60
MARKERS = "osD^vP*X"


@contextmanager
def _drawing(path: Path, height: float = 4.5) -> Iterator[Axes]:
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure((8, height), layout="constrained")
        axes = figure.subplots()
        axes.grid(alpha=0.25)
        yield axes
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, dpi=150)


def _curves(results: Results, varied: str, path: Path) -> None:
    (other,) = set(CONDITION) - {varied}
    with _drawing(path) as axes:
        for at, ((system, amount), rows) in enumerate(results.overall.groupby(["system", other], sort=False)):
            name = f"{system}, {amount} {other}" if results.overall[other].nunique() > 1 else system
            marker = MARKERS[at % len(MARKERS)]
            axes.errorbar(
                rows[varied], rows["accuracy"], rows["accuracy_sd"], marker=marker, capsize=3, label=name
            )
        baseline = results.overall.groupby(varied, sort=False)["one_sense"].mean()
        axes.plot(baseline.index, baseline, "--", color="grey", label="commonest sense")
        axes.set(xlabel=f"{varied} documents a term", ylabel="accuracy, mean over terms (± SD over splits)")


def _terms(results: Results, path: Path) -> None:
    accuracy = results.terms.pivot_table("accuracy", "term", "system", sort=False)
    shown = accuracy.loc[accuracy.mean(axis=1).nsmallest(MAX_TERMS).index]
    rows, baseline = np.arange(len(shown)), results.terms.groupby("term")["one_sense"].mean()[shown.index]
    with _drawing(path, 1.8 + 0.22 * len(shown)) as axes:
        for at, system in enumerate(shown):
            axes.plot(shown[system], rows, MARKERS[at % len(MARKERS)], alpha=0.8, label=system)
        axes.plot(baseline, rows, "|", color="grey", markersize=12, label="commonest sense")
        axes.set_yticks(rows, shown.index)
        hardest = f", for the {len(shown)} hardest of {len(accuracy):,} terms" * (len(shown) < len(accuracy))
        axes.set(xlabel=f"accuracy{hardest}", xlim=(0, 1.02), ylim=(-0.7, len(shown) - 0.3))


def plot_results(results: Results, path: Path) -> None:
    """Accuracy against whichever amount takes more values; if neither varies, by term."""
    values = results.overall[CONDITION].nunique()
    if values.max() > 1:
        _curves(results, str(values.idxmax()), path)
    else:
        _terms(results, path)


def plot_search(search: Search, setting: str, path: Path) -> None:
    with _drawing(path) as axes:
        axes.plot(
            [str(value) for value, _ in search.scores], [score for _, score in search.scores], marker="o"
        )
        axes.tick_params("x", labelrotation=45)
        axes.set(xlabel=setting, ylabel="accuracy, mean over terms")
