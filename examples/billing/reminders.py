"""Writes the emails that remind customers of overdue invoices."""

from datetime import date
from email.message import EmailMessage

from .invoices import Invoice

REMIND_AFTER_DAYS = (3, 10, 30)


def reminder_for(invoice: Invoice, address: str, today: date) -> EmailMessage | None:
    """The reminder to send today, if one is due."""
    days_late = (today - invoice.due).days
    if days_late not in REMIND_AFTER_DAYS:
        return None
    email = EmailMessage()
    email["To"] = address
    email["Subject"] = f"Invoice {invoice.number} is {days_late} days overdue"
    email.set_content(f"We expected {invoice.total / 100:.2f} by {invoice.due:%d %B}. Please pay when you can.")
    return email
