"""Options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path, readable=False)  # The readers say what is wrong with a file, in one line.

inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
out = click.option("--out", required=True, metavar="DIR", help="Output folder or URI.")
mentions = click.option(
    "--mentions", type=FILE, metavar="FILE", help="Use exactly these spans (term, doc_id, start, end)."
)
config = click.option("--config", type=FILE, metavar="FILE", help="Settings in TOML; flags override it.")
master = click.option("--master", metavar="URL", help="Spark master. [default: local[*]]")
overrides = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Any setting, such as sample_size=5000 or columns.text=body. Repeatable.",
)
