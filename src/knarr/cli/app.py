"""What all commands share: the options for the store, and the choice between readable output and JSON."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from knarr import opening
from knarr.database import Database
from knarr.facade.base import Progress
from knarr.results import Listing

Command = Callable[..., Any]

# Those whose commands must start quickest come first.
_MODULES = (
    "browsing", "searching", "changing", "sessions", "memory", "upkeep", "sources", "relating", "skills", "describing",
    "serving", "mcp", "admin",
)  # fmt: skip


def _shared_options(command: Command) -> Command:
    """They are accepted both before and after the command's name."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.meta[f"knarr.{option.name}"] = value

    for name, details in {
        "--json": {"is_flag": True, "help": "Print the result as JSON."},
        "--user": {"metavar": "NAME", "help": "Act as this user."},
        "--account": {"metavar": "NAME", "help": "Act in this account."},
        "--store": {
            "metavar": "FOLDER|URL",
            "help": "The store (default: KNARR_STORE, or your data directory). A server's key is KNARR_API_KEY.",
        },
    }.items():
        command = click.option(name, callback=keep, expose_value=False, **details)(command)  # type: ignore[arg-type]
    return command


class _OnDemand(click.Group):
    """Each module registers its commands as it is imported, and a command loads no more of them than it must."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in _MODULES:
            if cmd_name in self.commands:
                break
            import_module(f"knarr.cli.{module}")
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self.get_command(ctx, "")  # no command has that name, so every module loads
        return sorted(self.commands)


@click.group(cls=_OnDemand, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@_shared_options
def knarr() -> None:
    """A context database for AI agents: documents, code, conversations, memories and skills in one tree.

    \b
    Example:
      knarr add ./billing
      knarr context "where is the tenant config read?"
    """


def command(
    show: Callable[[Any], str | bytes], *, name: str | None = None, group: click.Group = knarr
) -> Callable[[Command], click.Command]:
    """Make a command of a function that takes the open database and returns a result for `show` to word."""

    def register(function: Command) -> click.Command:
        @functools.wraps(function)
        def run(**arguments: Any) -> None:
            given = click.get_current_context().meta
            place = {"account": given.get("knarr.account"), "user": given.get("knarr.user")}
            with opening.open(given.get("knarr.store"), **place) as db:
                _print(function(db, **arguments), show)

        made = group.command(name)(run)
        _shared_options(made)
        return made

    return register


def _print(result: object, show: Callable[[Any], str | bytes]) -> None:
    if click.get_current_context().meta.get("knarr.json"):
        import msgspec

        click.echo(msgspec.json.encode(result.items if isinstance(result, Listing) else result))
    elif output := show(result):
        is_line = isinstance(output, str) and not output.endswith("\n")
        click.echo(output, nl=is_line, color=True)  # color=True: stored text is passed on as it is
    if isinstance(result, Listing) and result.has_more:
        note(f"Only the first {len(result):,} are shown. Raise --limit to see more.")
    for each in getattr(result, "notes", ()) if isinstance(result, Listing) else ():
        note(each)


def note(message: str) -> None:
    click.echo(f"knarr: {message}", err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Shown on a terminal, once the work has taken half a second."""
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(desc=label, total=1, bar_format=shape, disable=None, delay=0.5, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def wait_for_jobs(db: Database, timeout: float | None = None) -> None:
    with progress_bar("Indexing") as progress:
        db.wait(timeout, progress=progress)


def then_waits(function: Command) -> Command:
    """For a command that changes the store: it ends when the work that follows is done, unless told not to."""

    @click.option("--wait/--no-wait", default=True, help="Wait for vectors and summaries, or leave them for later.")
    @functools.wraps(function)
    def run(db: Database, wait: bool, **arguments: Any) -> Any:
        result = function(db, **arguments)
        if wait:
            wait_for_jobs(db)
        return result

    return run
