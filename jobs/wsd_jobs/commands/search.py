"""`wsd search`."""

from pathlib import Path

import click

from wsd_jobs import options


@click.command()
@click.argument("folder", metavar="DIR", type=options.FILE)
@click.argument("query", nargs=-1, required=True)
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0, metavar="P", help="[default: 0]")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after this many documents.")
@click.option("--out", type=options.FILE, metavar="FILE", help="Write CSV here, instead of printing.")
def search(
    folder: Path, query: tuple[str, ...], min_confidence: float, limit: int | None, out: Path | None
) -> None:
    """List the documents that use a sense.

    DIR is the --out folder of a run. QUERY is a sense's name, long form or id, or else a term with a few
    words from which its sense is inferred.

    \b
    Example:
      wsd search out "peritoneal dialysis"
      wsd search out "PD tremor" --limit 10
    """
    from wsd_core.report.terminal import printable
    from wsd_core.results.run import Run
    from wsd_core.results.search import HITS, documents_using, interpret
    from wsd_core.results.writing import BOM, new_file, write_csv

    run = Run(folder)
    meanings = interpret(run, " ".join(query))
    for term, sense_id, sense, probability in meanings:
        inferred = "" if probability is None else f", inferred with probability {probability:.2f}"
        click.echo(printable(f"{term}: {sense} ({sense_id}{inferred})"), err=True)
    hits = documents_using(run, [meaning.sense_id for meaning in meanings], min_confidence, limit)
    if out:
        with new_file(out) as file:
            file.write(BOM)
            write_csv(file, HITS, hits)
        return
    for hit in (hit for table in hits for hit in table.to_pylist()):
        cells = hit["doc_id"], str(hit["year"] or ""), f"{hit['confidence']:.2f}", hit["context"]
        click.echo("\t".join(map(printable, cells)))
