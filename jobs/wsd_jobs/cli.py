"""The `wsd` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

import click

from wsd_core.errors import InputError
from wsd_jobs import commands


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="medline-wsd")
def wsd() -> None:
    """Find, name and tag the senses of ambiguous terms in biomedical text.

    \b
    Example:
      wsd run pubmed26n0001.xml.gz --term PD --term cold --out out
    """


def main(arguments: Sequence[str] | None = None) -> None:
    for _, name, _ in iter_modules(commands.__path__):
        wsd.add_command(getattr(import_module(f"wsd_jobs.commands.{name}"), name))
    try:
        wsd(arguments, prog_name="wsd")
    except InputError as error:
        sys.exit(f"wsd: {' '.join(str(error).splitlines())}")
    except OSError as error:
        sys.exit(f"wsd: {error.filename}: {error.strerror}" if error.filename else f"wsd: {error}")
