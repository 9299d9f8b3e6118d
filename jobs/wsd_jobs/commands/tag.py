"""`wsd tag`."""

from pathlib import Path

import click

from wsd_jobs import options


@click.command()
@options.inputs
@click.option("--model", required=True, metavar="DIR", help="The --out folder or URI of an earlier run.")
@options.out
@options.mentions
@options.config
@options.overrides
@options.master
def tag(
    inputs: tuple[str, ...],
    model: str,
    out: str,
    mentions: Path | None,
    config: Path | None,
    overrides: tuple[str, ...],
    master: str | None,
) -> None:
    """Tag new text with the models of an earlier run.

    \b
    Example:
      wsd tag new.jsonl --model out --out tagged
    """
    from wsd_jobs import pipeline, summary
    from wsd_jobs.request import read_request
    from wsd_jobs.settings import load_settings

    settings = load_settings(config, overrides, {"master": master})
    summary.show(pipeline.tag(inputs, model, out, read_request(mentions_file=mentions), settings))
