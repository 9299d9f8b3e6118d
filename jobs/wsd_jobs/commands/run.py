"""`wsd run`."""

import sys
from pathlib import Path

import click

from wsd_core.methods.registry import DEFAULT_METHOD, METHODS
from wsd_jobs import options

TERMS_FAILED = 3  # the exit status when the other terms were published


@click.command()
@options.inputs
@options.out
@click.option("--terms", type=options.FILE, metavar="FILE", help="One term a line, or a table of them.")
@click.option("--term", multiple=True, metavar="TERM", help="A term. Repeatable.")
@options.mentions
@click.option("--labels", type=options.FILE, metavar="FILE", help="Spans with a known sense.")
@click.option("--seeds", type=options.FILE, metavar="FILE", help="Cue words for senses (term, sense, text).")
@click.option("--method", metavar="NAME", help=f"One of {', '.join(METHODS)}. [default: {DEFAULT_METHOD}]")
@click.option("--senses", type=int, metavar="K", help="Senses for each term whose own row gives no number.")
@click.option("--refit", is_flag=True, help="Recompute everything from the documents stored in DIR.")
@click.option("--rebuild", is_flag=True, help="Replace DIR's corpus with INPUT, keeping the sense ids.")
@options.config
@options.overrides
@options.master
def run(
    inputs: tuple[str, ...],
    out: str,
    terms: Path | None,
    term: tuple[str, ...],
    mentions: Path | None,
    labels: Path | None,
    seeds: Path | None,
    refit: bool,
    rebuild: bool,
    config: Path | None,
    overrides: tuple[str, ...],
    **flags: str | int | None,
) -> None:
    """Find the senses of terms in a corpus, and tag every mention.

    INPUT is a file, folder, glob or URI. With no terms given, it finds the ambiguous abbreviations.
    A later run on the same DIR does only what is new.

    \b
    Example:
      wsd run baseline/ --terms terms.txt --out out
    """
    from wsd_jobs import pipeline, summary
    from wsd_jobs.request import read_request
    from wsd_jobs.settings import load_settings

    settings = load_settings(config, overrides, flags)
    request = read_request(terms, term, mentions, labels, seeds)
    summary.show(outcome := pipeline.run(inputs, out, request, settings, refit, rebuild))
    if failed := outcome.record["failed_terms"]:
        term, cause = min(failed.items())
        others = f"; {len(failed) - 1:,} more failed, see run.json" * (len(failed) > 1)
        click.echo(f"wsd: the term {term!r} failed and has no senses: {cause}{others}", err=True)
        sys.exit(TERMS_FAILED)
