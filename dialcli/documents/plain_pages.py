"""Finds the pages of plain text."""

import re
from itertools import pairwise

from dialcli.documents.numerals import ROMAN

# The Supreme Court's style puts a part's first number in parentheses, and extractors run it into the first line.
_PAGE_NUMBER = re.compile(
    r"^[ \t]*(?:(?:- ?)?(\d{1,3}a?|[ivxl]{1,6}|[IVXL]{1,6})(?: ?-)?[ \t]*$|(?<=\n\n)\((I{1,3}|1a?)\) (?=[A-Z]))",
    re.MULTILINE,
)
_FEWEST_PAGES = 5
_SHORTEST_PAGE, _LONGEST_PAGE = 100, 6000


def text_pages(text: str) -> list[str]:
    """Split text at its form feeds or, if it has none, at page numbers that count up on lines of their own."""
    if "\f" in text:
        return text.split("\f")
    text = re.sub(r"\r\n?", "\n", text)
    numbers = _page_numbers(text)
    if sum(_numeral(found).isdecimal() for found in numbers) < _FEWEST_PAGES:
        return [text]
    if _are_at_foot(numbers, text):
        ends = [found.end() for found in numbers]
        return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if text[start:end].strip()]
    ends = [*(found.start() for found in numbers[1:]), len(text)]
    pages = [f"{_numeral(found)}\n{text[found.end() : end]}" for found, end in zip(numbers, ends, strict=True)]
    return [page for page in (text[: numbers[0].start()], *pages) if page.strip()]


def _page_numbers(text: str) -> list[re.Match[str]]:
    found = list(_PAGE_NUMBER.finditer(text))
    counting = {
        number
        for index, first in enumerate(found)
        for second in found[index + 1 : index + 3]
        if _counts_on(first, second)
        for number in (first, second)
    }
    body = min((number.start() for number in counting if _numeral(number).isdecimal()), default=0)
    # After the front matter, a Roman numeral heads a section.
    return [n for n in found if n in counting and (_numeral(n)[0].isdecimal() or n.start() < body)]


def _counts_on(first: re.Match[str], second: re.Match[str]) -> bool:
    (kind, count), (next_kind, next_count) = _count(first), _count(second)
    # The back of a leaf of front matter may be blank.
    steps = (1, 2) if kind == "roman" else (1,)
    a_page_apart = _SHORTEST_PAGE < second.start() - first.end() < _LONGEST_PAGE
    return kind == next_kind and next_count - count in steps and a_page_apart


def _are_at_foot(numbers: list[re.Match[str]], text: str) -> bool:
    """A number clings to its own page. Where it clings to neither, a count that starts at the top omits the 1."""
    above = sum(bool(re.search(r"\S[ \t]*\n\Z", text[max(0, n.start() - 200) : n.start()])) for n in numbers)
    below = sum(bool(re.match(r"\n?[ \t]*\S", text[n.end() : n.end() + 200])) for n in numbers)
    if abs(above - below) > len(numbers) / 2:
        return above > below
    return not text[numbers[-1].end() :].strip() or any(n[1] == "1" and text[: n.start()].strip() for n in numbers)


def _numeral(found: re.Match[str]) -> str:
    return found[1] or found[2]


def _count(found: re.Match[str]) -> tuple[str, int]:
    numeral = _numeral(found).lower()
    if numeral[0].isdecimal():
        return "appendix" if numeral.endswith("a") else "arabic", int(numeral.rstrip("a"))
    return "roman", ROMAN.index(numeral) if numeral in ROMAN else 0
