"""Tells headings from prose, and which stands under which."""

import re
from dataclasses import dataclass

from dialcli.briefs.citations import OPENING
from dialcli.briefs.sentences import split_sentences
from dialcli.documents.document import Paragraph, in_capitals, in_title_case, split_number

_POINT = re.compile(
    r"(?:POINT|Point|ISSUE|Issue|PART|Part) (?:[IVX]+|\d+|ONE|TWO|THREE|FOUR|FIVE)\b[.:]?[ \u2013\u2014-]*"
)
_DECIMAL = re.compile(r"\d+(?:\.\d+)+\.? (?=[A-Z])|[IVX]+\.[A-Z]\.? ")
_BARE_NUMERAL = re.compile(r"[IVX]{1,4}|[A-H]")
_USUAL_RANKS = ("I.", "A.", "1.", "a.", "i.")
_LONGEST, _LONGEST_UNMARKED = 80, 14


@dataclass(frozen=True)
class Heading:
    """A heading holds its words apart from its number, with what decides its rank."""

    text: str
    number: str
    level: int | None
    series: str
    """What headings of the same rank share: the kind of their number, or else their look."""


def as_heading(paragraph: Paragraph, above: list[Heading]) -> Heading:
    """Return a paragraph as a heading. The headings `above` it decide whether "I." is a letter or a numeral."""
    number, words = _split(paragraph.plain)
    look = f"{paragraph.level} {paragraph.bold} {paragraph.italic} {in_capitals(words)}"
    return Heading(words, number, paragraph.level, _series(number, above) if number else look)


def is_heading(paragraph: Paragraph, previous: Paragraph | None, following: Paragraph | None) -> bool:
    """Tell whether a paragraph is a heading, by its level, style, number and wording, and by its neighbours."""
    number, words = _split(paragraph.plain)
    if paragraph.level and len(words.split()) <= 2 * _LONGEST:
        return True
    if not words:
        return bool(number)
    if (
        len(words.split()) > _LONGEST
        or not words.lstrip('\u201c"[')[:1].isalnum()
        or not re.search(r"[^\W\d]{3}", words)
    ):
        return False
    if paragraph.bold or in_capitals(words):
        cites = re.search(r"\d.*[.)]$", words) and len(re.findall(r"[A-Z]{3,}", words)) < 6
        return bool(number or paragraph.bold or not cites) and not words.endswith(",")
    if words[0].islower() or words.endswith((",", ";", " and", " or")) or len(split_sentences(words)) > 1:
        return False
    finished = words.rstrip('\u201d\u2019"').endswith((".", "?", "!", ":"))
    if number:
        return _is_numbered_heading(paragraph, number, words, finished, following)
    if paragraph.quotation or OPENING.match(words) or following is None or following.quotation:
        return False
    if previous and not previous.plain.rstrip('\u201d\u2019")]').endswith((".", "?", "!")):
        return False
    heads_prose = (
        not following.text[0].islower()
        and len(following.text) > 30
        and (following.page == paragraph.page or in_title_case(words))
    )
    short = len(words.split()) <= (2 if paragraph.italic or in_title_case(words) else 1) * _LONGEST_UNMARKED
    return heads_prose and short and not finished and not ("." in words and re.search(r"\d\)?$", words[-2:]))


def placed(heading: Heading, above: list[Heading]) -> list[Heading]:
    """Return those of the headings above that this one stands under, and then itself."""
    has_sibling = any(other.series == heading.series for other in above)
    for depth, other in enumerate(above):
        if heading.level and other.level and heading.level != other.level:
            outranks = heading.level < other.level
        elif heading.level and other.level and not (heading.number and other.number):
            outranks = True
        else:
            outranks = heading.series == other.series or (heading.series == "I." and other.series != "point")
            outranks = outranks or (not has_sibling and _resumes_above(heading, other))
        if outranks:
            return [*above[:depth], heading]
    return [*above, heading]


def _resumes_above(heading: Heading, other: Heading) -> bool:
    """A "D." whose "C." went unseen still ranks above "1." and "a."."""
    if heading.series not in _USUAL_RANKS or other.series not in _USUAL_RANKS or heading.number == heading.series:
        return False
    return _USUAL_RANKS.index(heading.series) < _USUAL_RANKS.index(other.series)


def _is_numbered_heading(
    paragraph: Paragraph, number: str, words: str, finished: bool, following: Paragraph | None
) -> bool:
    """A numbered sentence alone may be a heading, an item of a list or a short paragraph."""
    if words.endswith(":") or number.startswith("("):
        return paragraph.italic
    if paragraph.italic or in_title_case(words) or number[0].isupper():
        return True
    # An "i." after an "a." is no next item, but the first paragraph under it.
    next_number = split_number(following.text)[0] if following else ""
    in_list = following is None or (bool(next_number) and (next_number != "i." or number == "h."))
    return not in_list and (not finished or (paragraph.hanging and len(following.text) > 200 if following else False))


def _split(text: str) -> tuple[str, str]:
    if found := _POINT.match(text) or _DECIMAL.match(text) or _BARE_NUMERAL.fullmatch(text):
        return found[0].strip(), text[found.end() :]
    return split_number(text)


def _series(number: str, above: list[Heading]) -> str:
    if _POINT.match(number):
        return "point"
    if _DECIMAL.match(number + " A"):
        return f"{number.rstrip('.').count('.')} dots"
    numeral = number.strip("().")
    # "I." is a letter only after "H.".
    lettered = len(numeral) == 1 and any(other.number.strip("().") == chr(ord(numeral) - 1) for other in above)
    first = "1" if numeral.isdigit() else "I" if set(numeral.upper()) <= set("IVX") and not lettered else "A"
    return (first.lower() if numeral.islower() else first) + (")" if number.endswith(")") else ".")
