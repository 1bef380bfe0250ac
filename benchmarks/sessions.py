"""What messages and commits cost, with no LLM: python -m benchmarks.sessions"""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

import click

import knarr
from benchmarks.speed.report import Row, milliseconds, table

COMMITS = 30
WINDOW = 100
_WORDS = (
    "anchor billing cache deploy export ferry gateway harbour invoice journal keel ledger mast network oar parser "
    "queue rudder schema tenant upload vendor worker yard"
)


def phrases() -> Iterator[str]:
    chance, words = random.Random(0), _WORDS.split()
    while True:
        yield f"{' '.join(chance.sample(words, 4))} {chance.randrange(10**6)}"


def commits(db: knarr.Database) -> list[Row]:
    acknowledged, done, about = [], [], phrases()
    for _ in range(COMMITS + 1):
        chat = db.session()
        for turn in range(10):
            chat.add("user", f"Check the {next(about)}." if turn % 5 else f"Always test the {next(about)} first.")
            chat.add("assistant", f"I found that the {next(about)} fails. Next I will read the {next(about)}.")
        db.wait()
        acknowledged.append(milliseconds(chat.commit))
        done.append(acknowledged[-1] + milliseconds(db.wait))
    # The first commit loads the code.
    return [
        Row("commit of 20 messages, acknowledged", acknowledged[1:], "ms", 3),
        Row("the same, done, embedded and indexed", done[1:], "ms", 200),
    ]


def growth(name: str, add: Callable[[str], object], count: int) -> list[Row]:
    about = phrases()
    times = [milliseconds(add, f"The {next(about)} needs a new token for the {next(about)}.") for _ in range(count)]
    return [
        Row(f"{name}, around the 100th", times[WINDOW // 2 :][:WINDOW], "ms"),
        Row(f"{name}, up to the {count:,}th", times[-WINDOW:], "ms"),
    ]


@click.command()
@click.option("--count", default=10_000, show_default=True, help="How many messages, and how many memories.")
def main(count: int) -> None:
    parts: list[Callable[[knarr.Database], list[Row]]] = [
        commits,
        lambda db: growth("a message", partial(db.session("long").add, "user"), count),
        lambda db: growth("a memory", db.remember, count),
    ]
    rows = []
    for part in parts:
        with tempfile.TemporaryDirectory() as folder, knarr.open(folder) as db:
            rows += part(db)
    click.echo(table(rows))


if __name__ == "__main__":
    main()
