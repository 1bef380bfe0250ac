"""What an account has spent on models, and the monthly limit on it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from knarr.models.failures import LimitReached, UnusableReply
from knarr.store import Identity, Store, Transaction

if TYPE_CHECKING:
    from knarr.models.endpoint import Endpoint


@dataclass(frozen=True, slots=True)
class Cost:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.calls + other.calls, self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        )


@dataclass(frozen=True, slots=True)
class Preview:
    files: int
    directories: int
    cost: Cost
    tokens_left: int  # this month, before the work


@dataclass(frozen=True, slots=True)
class Spend:
    total: Cost
    this_month: Cost
    by_purpose: Mapping[str, Cost]  # this month
    monthly_tokens: int
    tokens_left: int
    jobs_left: int  # files and directories that wait for a model
    jobs_held: int  # those of them that the limit has stopped


def spend(tx: Transaction, limit: int, *, jobs_left: int = 0, jobs_held: int = 0) -> Spend:
    rows = [(month, purpose, Cost(*numbers)) for month, purpose, *numbers in tx.rows("layers.spent")]
    by_purpose = {purpose: cost for month, purpose, cost in rows if month == _month(tx)}
    total, this_month = sum((cost for *_, cost in rows), Cost()), sum(by_purpose.values(), Cost())
    return Spend(total, this_month, by_purpose, limit, max(limit - this_month.tokens, 0), jobs_left, jobs_held)


@contextmanager
def metered(
    store: Store, who: Identity, endpoint: "Endpoint", purpose: str, estimate: Cost, limit: int
) -> Iterator[None]:
    """Around one call: refuses it if it might pass the limit, and records it if the model answered."""
    with store.read(who) as tx:
        if estimate.tokens > spend(tx, limit).tokens_left:
            first = datetime.fromtimestamp(tx.now, UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
            raise LimitReached(limit, (first + timedelta(days=32)).replace(day=1).timestamp())

    def record() -> None:
        reported = Cost(1, *endpoint.last_tokens)
        cost = reported if reported.tokens else estimate  # or a server that reports nothing would have no limit
        with store.update(who) as tx:
            tokens = {"input_tokens": cost.input_tokens, "output_tokens": cost.output_tokens}
            tx.run("layers.spend", month=_month(tx), purpose=purpose, **tokens)

    try:
        yield
    except UnusableReply:
        record()
        raise
    record()


def _month(tx: Transaction) -> str:
    return f"{datetime.fromtimestamp(tx.now, UTC):%Y-%m}"
