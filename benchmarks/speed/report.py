"""Samples, and the table that shows them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

# With fewer samples than this, a 95th percentile is only the largest of them.
FEWEST_FOR_P95 = 20


@dataclass(frozen=True)
class Row:
    label: str
    samples: Sequence[float]
    unit: str
    target: float | None = None  # the most that the median may be


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - began)


def table(rows: Sequence[Row]) -> str:
    return "\n".join(["| | samples | p50 | p95 | target | met |", "|---|--:|--:|--:|--:|---|", *map(_line, rows)])


def _line(row: Row) -> str:
    p50, p95 = np.percentile(row.samples, [50, 95])
    cells = [
        row.label,
        f"{len(row.samples):,}",
        _amount(p50, row.unit),
        _amount(p95, row.unit) if len(row.samples) >= FEWEST_FOR_P95 else "",
        "" if row.target is None else f"≤ {row.target:g} {row.unit}",
        "" if row.target is None else "yes" if p50 <= row.target else "**no**",
    ]
    return f"| {' | '.join(cells)} |"


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
