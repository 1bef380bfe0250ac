"""Value-added tax by country."""

VAT_PERCENT = {"DE": 19, "FR": 20, "GB": 20, "NO": 25}


def vat_on(cents: int, country: str) -> int:
    """The tax on an amount, with half a cent rounded up. Countries that are not listed pay none."""
    return (cents * VAT_PERCENT.get(country, 0) + 50) // 100
