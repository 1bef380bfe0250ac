"""Invoices, their lines and their totals."""

from dataclasses import dataclass
from datetime import date

from .tax import vat_on


@dataclass(frozen=True)
class Line:
    description: str
    quantity: int
    unit_cents: int


@dataclass(frozen=True)
class Invoice:
    number: str
    tenant: str
    customer: str
    country: str
    due: date
    lines: tuple[Line, ...]

    @property
    def total(self) -> int:
        subtotal = sum(line.quantity * line.unit_cents for line in self.lines)
        return subtotal + vat_on(subtotal, self.country)
