"""`wsd fetch`."""

from pathlib import Path

import click

NLM = "https://ftp.ncbi.nlm.nih.gov/pubmed"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--url", default=NLM, show_default=True, metavar="URL", help="Holds baseline/ and updatefiles/."
)
@click.option("--first", type=click.IntRange(min=1), metavar="N", help="Only the first N files, for a trial.")
@click.option(
    "--retries", type=click.IntRange(0, 100), default=6, show_default=True, metavar="N", help="For each file."
)
def fetch(folder: Path, url: str, first: int | None, retries: int) -> None:
    """Mirror NLM's baseline and update files.

    Run it again to resume, or to add the new files. The data is courtesy of the U.S. National Library of
    Medicine.

    \b
    Example:
      wsd fetch medline --first 2
    """
    from rich.console import Console
    from rich.progress import track

    from wsd_jobs.mirror import fetch_file, missing_files

    console, url = Console(stderr=True), url.rstrip("/")
    with missing_files(url, folder, first, retries) as names:
        for name in track(names, "fetch", console=console) if console.is_terminal else names:
            fetch_file(url, folder, name, retries)
    click.echo(f"Fetched {len(names):,} file{'s' * (len(names) != 1)} into {folder}")
