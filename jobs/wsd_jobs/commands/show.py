"""`wsd show`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("terms", metavar="[TERM]...", nargs=-1)
@click.option("--examples", type=click.IntRange(0, 5), default=2, show_default=True, help="For each sense.")
def show(folder: Path, terms: tuple[str, ...], examples: int) -> None:
    """Print a term's senses, as the report shows them.

    DIR is the --out folder of a run. With no TERM, list the terms, with their mentions and senses.

    \b
    Example:
      wsd show out PD
    """
    from rich.console import Console, Group

    from wsd_core.report.files import Report
    from wsd_core.report.terminal import index_lines, show_term
    from wsd_core.results.names import find_term

    report = Report(folder)
    if not terms:
        click.echo("\n".join(index_lines(report)))
    for at, term in enumerate([find_term(folder, typed, report.terms) for typed in terms]):
        Console().print(Group(*[""] * bool(at), *show_term(report.entry(term), examples)))
