"""Prices as people type them."""

import math
import re
from dataclasses import dataclass

_NUMBER = re.compile(
    r"(?P<sign>\$ ?)?(?<![\w.:/])(?<!\d,)(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?P<cents>\.\d+)?"
    r"(?P<thousands> ?(?:k|grand|thousand)\b)?(?P<unit> ?\$(?!\d)| ?(?:bucks?|dollars?|usd)\b)?"
    r"(?:(?=obo)|(?![\w:]|/\d))",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"\s?(?:%|\"|'(?!s)|percent|mi\b|miles?|km|years?|yrs?|months?|weeks?|days?|hours?|min(?:ute)?s?\b|inch|in\.|ft|"
    r"feet|foot|sq|square|[gmt]b\b|gigs?|lbs?|pounds|[ap]\.?m\b|o'?clock|mpg|speed|cm|bed|bath|times|people|x\b|"
    r"\d{4}\b|\w+ (?:st|street|ave|avenue|rd|road)\b)",
    re.IGNORECASE,
)
_NUMERALS = re.findall(
    r"\w+",
    "a one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty",
)
_IN_WORDS = re.compile(
    rf"\b({'|'.join(_NUMERALS)}) (hundred|thousand|grand)\b(?! (?:and|{'|'.join(_NUMERALS[1:])})\b)", re.I
)
_PLAUSIBLE = 0.3, 1.5
"""Shares of the list price within which a bare number is a price."""


@dataclass(frozen=True)
class Mention:
    """A mention is a price in a text, with the span of characters that names it."""

    value: float
    start: int
    end: int


def mentions(text: str, list_price: float | None = None, title: str = "") -> list[Mention]:
    """Return the prices in a text, in order.

    A bare number counts only near the list price, and not if it is a measure or stands in the title.
    """
    numbers = [
        (match, float(match["digits"].replace(",", "") + (match["cents"] or "")) * (1000 if match["thousands"] else 1))
        for match in _NUMBER.finditer(text)
    ]
    for match in _IN_WORDS.finditer(text):
        numbers.append(
            (match, max(_NUMERALS.index(match[1].lower()), 1) * (100 if match[2].lower() == "hundred" else 1000))
        )
    found = []
    for match, value in sorted(numbers, key=lambda pair: pair[0].start()):
        marked = any(map(match.groupdict().get, ("sign", "unit"))) or text.startswith(" off", match.end())
        plausible = list_price is not None and _PLAUSIBLE[0] <= value / list_price <= _PLAUSIBLE[1]
        named = match[0] in re.findall(r"\d+", title) and value != list_price
        if 0 < value < math.inf and (marked or (plausible and not named and not _MEASURE.match(text, match.end()))):
            found.append(Mention(round(value, 2), match.start(), match.end()))
    return found


def amount(text: str) -> float | None:
    """Return the value of a text that is one price and nothing else, or None for any other text."""
    found = mentions(marked := "$" + text.strip().removeprefix("$").strip().removesuffix("."))
    return found[0].value if found and (found[0].start, found[0].end) == (0, len(marked)) else None


def dollars(price: float) -> str:
    """Format a price as in "$1,200", with cents only if it has any."""
    return f"${price:,.2f}".removesuffix(".00")


def rounded(price: float, list_price: float) -> float:
    """Round a price as a person would, by the size of the list price: to 1 for a chair, to 50 for a car."""
    magnitude = 10 ** math.floor(math.log10(max(list_price / 60, 1)))
    step = magnitude * (5 if list_price / 60 >= 5 * magnitude else 1)
    return max(round(price / step), 1) * step
