"""`wsd review`."""

from pathlib import Path

import click

from wsd_jobs import options


@click.command()
@click.argument("folder", metavar="DIR", type=options.FILE)
@click.option("--out", type=options.FILE, required=True, metavar="FILE", help="The CSV file to write.")
@click.option("--term", "terms", multiple=True, metavar="TERM", help="Repeatable. [default: every term]")
@click.option(
    "--per-term", type=click.IntRange(0, 2000), default=20, show_default=True, help="New mentions to label."
)
def review(folder: Path, out: Path, terms: tuple[str, ...], per_term: int) -> None:
    """Write the mentions most worth labelling to a CSV file.

    DIR is the --out folder of a run. Fill in the column `sense` where you can, and give the file to
    `wsd run --labels`. A new name renames a sense, and one name for two senses merges them.

    \b
    Example:
      wsd review out --term PD --per-term 50 --out review.csv
    """
    from wsd_core.results.review import SHEET, review
    from wsd_core.results.run import Run
    from wsd_core.results.writing import BOM, new_file, write_csv

    run = Run(folder)
    with new_file(out, replace=False) as file:
        file.write(BOM)
        write_csv(file, SHEET, review(run, terms, per_term))
    click.echo(f"Fill in the column `sense` of {out}, then repeat `wsd run` with --labels {out}", err=True)
