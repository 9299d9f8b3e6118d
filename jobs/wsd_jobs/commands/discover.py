"""`wsd discover`."""

from pathlib import Path

import click

from wsd_jobs import options


@click.command()
@options.inputs
@click.option(
    "--out", type=options.FILE, required=True, metavar="FILE", help="The terms file to write (CSV)."
)
@click.option(
    "--abbreviations",
    type=click.IntRange(0, 10**6),
    default=1000,
    metavar="N",
    help="At most. [default: 1000]",
)
@click.option(
    "--words", type=click.IntRange(0), default=0, metavar="N", help="Ordinary words too. [default: 0]"
)
@options.config
@options.overrides
@options.master
def discover(
    inputs: tuple[str, ...],
    out: Path,
    abbreviations: int,
    words: int,
    config: Path | None,
    overrides: tuple[str, ...],
    master: str | None,
) -> None:
    """List a corpus's ambiguous terms, best first, as a file for `wsd run --terms`.

    INPUT is a file, folder, glob or URI.

    \b
    Example:
      wsd discover baseline/ --abbreviations 200 --words 20 --out terms.csv
    """
    from wsd_core.errors import InputError
    from wsd_core.results.writing import BOM, new_file, write_csv
    from wsd_jobs.rows import Rows, spark_shuffle, union
    from wsd_jobs.session import spark_session
    from wsd_jobs.settings import load_settings
    from wsd_jobs.stages import discovery, events, ingest
    from wsd_jobs.storage.inputs import list_inputs

    settings = load_settings(config, overrides, {"master": master})
    with new_file(out, replace=False) as file, spark_session(settings) as spark:
        files = [file._replace(key=at) for at, file in enumerate(list_inputs(spark, inputs).files)]
        columns = {str(role): name for role, name in settings.columns.items()}
        read = union(ingest.read_files(spark, files, columns)).localCheckpoint(eager=False)
        resolved = events.resolve([Rows.of(read.select(events.KEYS.names))], files, spark_shuffle)
        resolved = Rows.of(resolved.frame.localCheckpoint(eager=False))
        events.tally(resolved, files)  # It refuses an id that two texts share.
        documents = events.arrived(Rows.of(read), resolved, range(len(files)))
        if not len(ranked := discovery.discover(documents, abbreviations, words, settings.seed)):
            raise InputError(
                f"{inputs[0]}: no ambiguous terms found; try --words, or list the terms yourself"
            )
        ranked = discovery.with_counts(ranked, documents)
        file.write(BOM)
        write_csv(file, ranked.schema, [ranked])
    click.echo(f"Wrote {len(ranked):,} term{'s' * (len(ranked) != 1)} to {out}", err=True)
