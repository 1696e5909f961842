"""Reads plain text."""

import re

from dialcli.documents.document import Document, Line, cleaned
from dialcli.documents.furniture import FEWEST_LINE_NUMBERS
from dialcli.documents.paragraphs import laid_out
from dialcli.documents.plain_pages import text_pages
from dialcli.documents.stray_spaces import without_stray_spaces

_CHARACTERS_IN_AN_EM = 2
_LINE_NUMBER = re.compile(r"\s{0,12}(\d{1,2})(?=\s|$)")
_FINISHED = re.compile(r"[.?!:][\u201d\u2019\")\]]*\W?\d*$")
_UNDERLINE = re.compile(r"\s*(?:={3,}|~{3,}|-{3,})\s*")
_WIDE_GAP = re.compile(r"\s{4,}")


def read_plain(text: str) -> Document:
    """Return plain text's paragraphs, joining its lines only if they seem to have been wrapped."""
    pages = [_lines(page, number) for number, page in enumerate(text_pages(without_stray_spaces(text.rstrip())), 1)]
    texts = [line.text for lines in pages for line in lines if len(line.text) > 30]
    # Lines that were wrapped seldom end where a sentence does.
    finished = sum(len(text) for text in texts if len(text) > 250 or _FINISHED.search(text[-12:]))
    return laid_out(pages, wrapped=finished < 0.7 * sum(map(len, texts)))


def _lines(page: str, number: int) -> list[Line]:
    lines = []
    rows = [cleaned(row).expandtabs().rstrip() for row in page.splitlines() if not _UNDERLINE.fullmatch(row)]
    for index, row in enumerate(_without_line_numbers(rows)):
        if text := "\t".join(" ".join(cell.split()) for cell in _WIDE_GAP.split(row.strip())):
            left = len(row) - len(row.lstrip())
            lines.append(Line(text, number, left, left + len(text), index, _CHARACTERS_IN_AN_EM))
    return lines


def _without_line_numbers(rows: list[str]) -> list[str]:
    numbers = [_LINE_NUMBER.match(row) for row in rows]
    counted = [int(found[1]) for found in numbers if found]
    counts_up = {*counted} >= {*range(1, FEWEST_LINE_NUMBERS + 1)}
    if not counts_up or len(counted) < 0.4 * sum(map(bool, rows)):
        return rows
    return [" " * found.end() + row[found.end() :] if found else row for row, found in zip(rows, numbers, strict=True)]
