"""Dates as spreadsheets write them. The order of day and month is never guessed."""

import datetime
import re
from collections.abc import Mapping

from dateutil import parser

from dialcli.errors import DialError

_NUMERIC = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_DEFAULTS = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3)
_REMEDY = "write dates as YYYY-MM-DD, or leave them out with --column date="


def read_dates(places: Mapping[str, str]) -> dict[str, datetime.date]:
    """Parse all the dates of a file, given each text with where it stands.

    Any one that tells the order of day and month tells it for all. An ambiguous or partial date is an error.
    """
    numeric = {text: found for text in places if (found := _NUMERIC.match(text))}
    for text in (text for text in numeric if re.match(r"\d\d-\d\d-\d\d(?!\d)", text)):
        raise DialError(f"{places[text]}: '{text}' may begin or end with the year; {_REMEDY}")
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in numeric.values())
    month_first = any(int(found[3]) > 12 for found in numeric.values())
    if day_first == month_first and (
        unsure := [text for text, each in numeric.items() if int(each[1]) != int(each[3])]
    ):
        raise DialError(f"{places[unsure[0]]}: '{unsure[0]}' may begin with the day or with the month; {_REMEDY}")
    return {text: _day(text, place, day_first and text in numeric) for text, place in places.items()}


def _day(text: str, place: str, day_first: bool) -> datetime.date:
    try:
        # The parser fills in what is missing, so a whole date is one that two defaults agree on.
        [day] = {parser.parse(text[:80], default=each, dayfirst=day_first, ignoretz=True).date() for each in _DEFAULTS}
    except (ValueError, OverflowError, ArithmeticError) as error:
        raise DialError(f"{place}: '{text[:40]}' is no whole date; {_REMEDY}") from error
    return day
