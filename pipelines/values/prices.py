"""Read prices for the mRSS feed."""

import re
from typing import Literal

from pipelines.model.video import Price
from pipelines.values.numbers import decimal

_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR"}
_TYPES: dict[str, Literal["rent", "subscription", "package"]] = {
    "rent": "rent",
    "lease": "rent",
    "subscri": "subscription",
    "package": "package",
}


def price(amount: object, currency: object = None, terms: str = "") -> Price | None:
    """Read `9,99` with `eur`, or `9.99 EUR` alone. `terms` may make it a rental or the like."""
    number = decimal(amount, grouped=isinstance(amount, str))
    code = currency_in(f"{currency or ''} {amount}")
    if number is None or number <= 0 or not code:
        return None
    kind = next((kind for word, kind in _TYPES.items() if word in terms.lower()), None)
    return Price(f"{number:f}", code, kind or "purchase")


def currency_in(text: str) -> str | None:
    """Give the ISO 4217 code of the first currency that the text names."""
    import pycountry

    for word in re.findall(r"[A-Z]+|[€£₹]", text.upper()):
        if pycountry.currencies.get(alpha_3=_SIGNS.get(word, word)):
            return str(_SIGNS.get(word, word))
    return None
