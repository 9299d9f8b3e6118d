"""`wsd evaluate`. It runs in this process, with no Spark."""

import json
import shlex
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wsd_core.errors import InputError
from wsd_jobs import options

if TYPE_CHECKING:
    from wsd_core.evaluation.results import Results
    from wsd_core.evaluation.splits import Experiment
    from wsd_core.methods.base import Method
    from wsd_jobs.settings import Settings

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
PLOT_FORMATS = (".png", ".svg", ".pdf")
GOLD_HELP = "Spans with their true senses (term, doc_id, start, end, sense)."
METHOD_HELP = "A method, perhaps with settings: svm:kernel=rbf,C=1."


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def _writable(_: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Checked first, so that a slip doesn't cost the whole experiment."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise InputError(f"{path}: {'is a folder' if path.is_dir() else 'its folder does not exist'}")
    if path and option.name == "plot" and path.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"{path}: a plot's name must end in {', '.join(PLOT_FORMATS)}")
    return path


def _file(*names: str, **more: Any) -> Decorator:
    return click.option(*names, type=options.FILE, metavar="FILE", **more)


outputs = _together(
    _file("--json", "json_file", callback=_writable, help="Write the figures as JSON too."),
    _file("--plot", callback=_writable, help="Draw them, as .png, .svg or .pdf."),
)
labelled_corpus = _together(
    click.argument("inputs", metavar="FILE...", nargs=-1, required=True, type=options.FILE),
    _file("--gold", help=f"{GOLD_HELP} Senseval XML needs none."),
    _file("--mentions", help="More spans, as unlabelled examples."),
    options.config,
    options.overrides,
)
supervision = _together(
    click.option(
        "--labelled",
        metavar="AMOUNTS",
        help="Documents to label a term: 9,50 or 5%,10%. [default: 10% if a method needs labels, else 0]",
    ),
    click.option(
        "--unlabelled", metavar="AMOUNTS", default="all", show_default=True, help="Other documents to fit on."
    ),
    _file("--seeds", help="Cue words, for the methods that take them."),
    click.option("--true-senses", is_flag=True, help="Give clustering methods each term's number of senses."),
)
splits = click.option(
    "--splits", type=click.IntRange(1, 1000), default=10, show_default=True, help="Random splits."
)


def _settings(flags: dict[str, Any], method: str | None = None, *more: str) -> "Settings":
    from wsd_jobs.settings import load_settings

    name, _, own = (method or "").partition(":")
    pairs = [f"{name.strip()}.{pair.strip()}" for pair in (*own.split(","), *more) if pair.strip()]
    if name:
        load_settings(None, [], {"method": name.strip()})  # A wrong name is the clearer complaint.
    return load_settings(flags["config"], [*flags["overrides"], *pairs], {"method": name.strip() or None})


def _method(flags: dict[str, Any], method: str, *more: str) -> "Method":
    from wsd_core.text.terms import Term

    return _settings(flags, method, *more).method_for(Term(""))


def _experiment(flags: dict[str, Any], methods: Sequence["Method"]) -> "Experiment":
    from wsd_core.evaluation.gold import load_terms
    from wsd_core.evaluation.splits import Amount, Experiment
    from wsd_jobs.request import read_request

    settings, seeds = _settings(flags), read_request(seeds_file=flags.get("seeds")).seeds
    satisfied = ("nothing", "seeds or labels") if seeds else ("nothing",)
    usual = "0" if all(method.needs in satisfied for method in methods) else "10%"
    labelled, unlabelled = (
        list(dict.fromkeys(map(Amount.parse, amounts.split(","))))
        for amounts in (flags["labelled"] or usual, flags.get("unlabelled", "all"))
    )
    columns = {str(field): column for field, column in settings.columns.items()}
    terms = load_terms(flags["inputs"], flags["gold"], flags["mentions"], columns, settings.seed)
    if seeds and not any(term.contexts.term in seeds for term in terms):
        raise InputError(f"{flags['seeds']}: has seeds for none of the terms with gold senses")
    return Experiment(
        terms, labelled, unlabelled, flags["splits"], seeds, flags.get("true_senses", False), settings.seed
    )


def _compare(flags: dict[str, Any], named: dict[str, str]) -> "Results":
    from rich.console import Console
    from rich.progress import track

    from wsd_core.evaluation.results import Results

    chosen = {name: _method(flags, method) for name, method in named.items()}
    plan, console = _experiment(flags, list(chosen.values())), Console(stderr=True)
    total = len(chosen) * len(plan.terms) * len(plan.labelled) * len(plan.unlabelled) * plan.splits
    trials = track(
        plan.trials(chosen),
        "Fitting",
        total,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    return Results(trials)


def _report(flags: dict[str, Any], text: str, figures: dict[str, Any]) -> None:
    click.echo(text)
    if flags["json_file"]:
        flags["json_file"].write_text(json.dumps(figures, indent=1) + "\n")


def _report_results(flags: dict[str, Any], results: "Results", text: str | None = None) -> None:
    _report(flags, text or results.as_text(), results.as_json())
    if flags["plot"]:
        from wsd_core.evaluation.plots import plot_results

        plot_results(results, flags["plot"])


@click.group()
def evaluate() -> None:
    """Score runs and methods against gold senses, and tune settings.

    \b
    Example:
      wsd evaluate run out --gold gold.csv
    """


@evaluate.command()
@click.argument("runs", metavar="DIR...", nargs=-1, required=True, type=options.FILE)
@_file("--gold", required=True, help=GOLD_HELP)
@click.option(
    "--by-name/--by-match",
    default=None,
    help="Compare senses by name, or after the best one-to-one match. [default: chosen for each term]",
)
@outputs
def run(runs: tuple[Path, ...], gold: Path, by_name: bool | None, **flags: Any) -> None:
    """Score finished runs, and test the first against the others.

    \b
    Example:
      wsd evaluate run out other-out --gold gold.csv --json scores.json
    """
    from wsd_core.evaluation.gold import read_gold
    from wsd_core.evaluation.results import Results
    from wsd_core.evaluation.runs import run_trials

    _report_results(flags, Results(run_trials(runs, read_gold(gold), by_name)))


@evaluate.command()
@click.option(
    "--method", "names", metavar="NAME", multiple=True, required=True, help=f"{METHOD_HELP} Repeatable."
)
@labelled_corpus
@supervision
@splits
@outputs
def methods(names: tuple[str, ...], **flags: Any) -> None:
    """Compare methods over repeated splits of a labelled corpus.

    \b
    Example:
      wsd evaluate methods corpus.jsonl --gold gold.csv --method dkpca --method svm \\
          --labelled 5,10,50 --plot curve.png
    """
    _report_results(flags, _compare(flags, {name: name for name in names}))


@evaluate.command()
@labelled_corpus
@splits
@outputs
def paper(**flags: Any) -> None:
    """Print Tables 5 and 8 of the Diffusion Kernel PCA paper, for these terms.

    \b
    Example:
      wsd evaluate paper interest.pos line.pos serve.pos hard.pos
    """
    from wsd_core.evaluation.paper import COLUMNS, LABELLED, paper_tables

    results = _compare(flags | {"labelled": LABELLED}, COLUMNS)
    _report_results(flags, results, paper_tables(results))


@evaluate.command()
@click.option("--method", "name", metavar="NAME", required=True, help=METHOD_HELP)
@click.option(
    "--setting",
    metavar="KEY",
    required=True,
    help="Such as threshold, decay, steps, dimensions, neighbours or C.",
)
@click.option(
    "--values", metavar="LIST", help="Values to try, with commas. Those six settings have a default list."
)
@labelled_corpus
@supervision
@outputs
def tune(name: str, setting: str, values: str | None, **flags: Any) -> None:
    """Find a setting's best value on one split, by linear search.

    \b
    Example:
      wsd evaluate tune corpus.jsonl --gold gold.csv --method sensational --setting threshold
    """
    from wsd_core.evaluation.search import GRIDS, linear_search
    from wsd_core.methods.registry import method_name

    method = _method(flags, name)
    key = f"{method_name(method)}.{setting}"
    if setting not in (known := sorted(method.get_params().keys() - {"senses", "random_state"})):
        raise InputError(
            f"--setting {setting}: the settings of {method_name(method)} are {', '.join(known) or 'none'}"
        )
    if not (texts := values.split(",") if values else GRIDS.get(key, GRIDS.get(setting))):
        raise InputError(f"{key} has no default values to try; give --values")
    tried = [getattr(_method(flags, name, f"{setting}={text}"), setting) for text in texts]
    search = linear_search(method, setting, tried, _experiment(flags | {"splits": 1}, [method]).accuracy)
    lines = [f"{setting:>16}  accuracy", *(f"{value!s:>16}  {score:8.3f}" for value, score in search.scores)]
    best = shlex.quote(f"{key}={search.best if isinstance(search.best, str) else json.dumps(search.best)}")
    scores = [{"value": value, "accuracy": score} for value, score in search.scores]
    _report(
        flags,
        "\n".join([*lines, f"Best: --set {best}"]),
        {"setting": key, "best": search.best, "scores": scores},
    )
    if flags["plot"]:
        from wsd_core.evaluation.plots import plot_search

        plot_search(search, key, flags["plot"])
