"""Prices as people type them."""

import math
import re
from dataclasses import dataclass

_NUMBER = re.compile(
    r"(?P<sign>\$ ?)?(?<![\w.:/])(?<!\d,)(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?P<cents>\.\d+)?"
    r"(?P<thousands> ?(?:k|grand|thousand)\b)?(?P<unit> ?\$(?!\d)| ?(?:bucks?|dollars?|usd)\b)?(?![\w:]|/\d)",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"\s?(?:%|\"|'|percent|mi\b|miles?|km|years?|yrs?|months?|weeks?|days?|hours?|min|inch|in\.|ft|feet|foot|sq|square|"
    r"[gmt]b\b|gigs?|lbs?|pounds|[ap]\.?m\b|o'?clock|mpg|speed|cm|bed|bath|times|people|x\b)",
    re.IGNORECASE,
)
_PLAUSIBLE = 0.3, 1.5
"""Shares of the list price within which a bare number is a price."""


@dataclass(frozen=True)
class Mention:
    value: float
    start: int
    end: int


def mentions(text: str, list_price: float | None = None, title: str = "") -> list[Mention]:
    """A bare number counts only near the list price, and not if it is a measure or stands in the title."""
    found = []
    for match in _NUMBER.finditer(text):
        value = float(match["digits"].replace(",", "") + (match["cents"] or "")) * (1000 if match["thousands"] else 1)
        plausible = list_price is not None and _PLAUSIBLE[0] <= value / list_price <= _PLAUSIBLE[1]
        named = match[0] in re.findall(r"\d+", title) and value != list_price
        bare = plausible and not named and not _MEASURE.match(text, match.end())
        if 0 < value < math.inf and (match["sign"] or match["unit"] or bare):
            found.append(Mention(round(value, 2), match.start(), match.end()))
    return found


def amount(text: str) -> float | None:
    """Of a text that is one price and nothing else."""
    found = mentions(marked := "$" + text.strip().removeprefix("$").strip().removesuffix("."))
    return found[0].value if found and (found[0].start, found[0].end) == (0, len(marked)) else None


def dollars(price: float) -> str:
    return f"${price:,.2f}".removesuffix(".00")


def rounded(price: float, list_price: float) -> float:
    """As a person would: to 1 for a chair, to 50 for a car."""
    magnitude = 10 ** math.floor(math.log10(max(list_price / 60, 1)))
    step = magnitude * (5 if list_price / 60 >= 5 * magnitude else 1)
    return max(round(price / step), 1) * step
