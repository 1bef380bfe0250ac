"""The `knarr` command. It translates arguments, calls the facade and prints the result."""

import logging
import sys

import click

from knarr import __version__
from knarr.cli.app import knarr
from knarr.errors import Error

click.version_option(__version__, message="knarr %(version)s")(knarr)


def main() -> None:
    """A user's mistake is one line and a non-zero exit."""
    logging.basicConfig(format="knarr: %(message)s", level=logging.WARNING)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace", **({} if stream.isatty() else {"encoding": "utf-8"}))  # type: ignore[union-attr]
    try:
        knarr.main(prog_name="knarr", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "knarr"
        _fail(f"{error.format_message()} See `{command} --help`.", status=2)
    except Error as error:
        _fail(f"{type(error).__name__}: {error}", status=1)
    except (click.ClickException, OSError) as error:
        _fail(str(error), status=1)
    except click.Abort:
        _fail("Stopped. What was stored is safe, and its jobs carry on when the store is next open.", status=130)


def _fail(message: str, status: int) -> None:
    click.echo(f"knarr: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
