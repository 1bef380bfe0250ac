"""The client for the card processor's HTTP API."""

import json
from urllib.request import Request, urlopen

CHARGES_URL = "https://cards.example/v1/charges"


def create_charge(customer: str, cents: int, currency: str, idempotency_key: str, timeout_seconds: float) -> str:
    """Charge a card. The processor takes the money once for each idempotency key.

    After a timeout the charge may still have gone through.
    """
    body = json.dumps({"customer": customer, "amount": cents, "currency": currency}).encode()
    headers = {"Content-Type": "application/json", "Idempotency-Key": idempotency_key}
    with urlopen(Request(CHARGES_URL, body, headers), timeout=timeout_seconds) as response:
        return json.load(response)["id"]
