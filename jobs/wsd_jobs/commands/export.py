"""`wsd export`."""

from pathlib import Path

import click

from wsd_jobs import options

BY_SUFFIX = {".jsonl": "jsonl", ".json": "jsonl", ".pubtator": "pubtator", ".csv": "csv"}


@click.command()
@click.argument("folder", metavar="DIR", type=options.FILE)
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "jsonl", "pubtator", "expanded"], case_sensitive=False),
    help="[default: by the suffix of --out; csv on standard output]",
)
@click.option("--out", type=options.FILE, metavar="FILE", help="[default: standard output]")
@click.option("--term", "terms", multiple=True, metavar="TERM", help="Repeatable. [default: every term]")
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="[default: 0.9 for expanded, else 0]"
)
def export(
    folder: Path, form: str | None, out: Path | None, terms: tuple[str, ...], min_confidence: float | None
) -> None:
    """Write a run's tagged mentions for other tools.

    DIR is the --out folder of a run. csv and jsonl have a row for each mention. pubtator has the documents
    and their annotations. expanded has the documents, in JSON Lines, with abbreviations written out.

    \b
    Example:
      wsd export out --format pubtator --min-confidence 0.8 --out senses.pubtator
    """
    from wsd_core.errors import InputError
    from wsd_core.results.export import export
    from wsd_core.results.run import Run
    from wsd_core.results.writing import new_file

    if not (form := form or (BY_SUFFIX.get(out.suffix.lower()) if out else "csv")):
        raise InputError(f"{out}: its name doesn't tell the format; add --format")
    run = Run(folder)
    with new_file(out) as file:
        export(run, form, file, terms, min_confidence)
