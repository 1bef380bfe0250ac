"""Charges an invoice to the customer's card and records the payment."""

import sqlite3
import uuid

from .gateway import create_charge
from .invoices import Invoice
from .retry import with_retries
from .tenant_config import load_tenant_config


def charge_invoice(database: sqlite3.Connection, invoice: Invoice) -> str:
    """Collect the invoice's total and return the processor's charge id."""
    config = load_tenant_config(invoice.tenant)

    def attempt() -> str:
        idempotency_key = str(uuid.uuid4())
        return create_charge(invoice.customer, invoice.total, config.currency, idempotency_key, config.timeout_seconds)

    charge_id = with_retries(attempt, config.max_attempts)
    record_payment(database, invoice, charge_id)
    return charge_id


def record_payment(database: sqlite3.Connection, invoice: Invoice, charge_id: str) -> None:
    with database:
        database.execute(
            "INSERT INTO payments (invoice, charge, cents) VALUES (?, ?, ?)",
            (invoice.number, charge_id, invoice.total),
        )
