"""Tables as spreadsheets save them: with any usual delimiter, and perhaps under a title."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dialcli.errors import DialError
from dialcli.files import as_text

DELIMITERS = ",;\t|"
# A cell may hold a whole dialogue.
csv.field_size_limit(10_000_000)

Numbered = tuple[int, list[str]]
"""A row's first line, and its cells."""


@dataclass(frozen=True)
class Table:
    """A table holds the columns that its header names, and the text under the header, not yet parsed."""

    source: str
    header_line: int
    delimiter: str
    names: list[str]
    """Of the columns, as `column_name` spells them."""
    body: str

    def rows(self, *, strict: bool = False) -> Iterator[Numbered]:
        """Yield each row's first line and its cells, without blank rows and repeats of the header."""
        try:
            rows = csv_rows(self.body, self.delimiter, strict=strict, first=self.header_line + 1)
            yield from (row for row in rows if self.holds_data(row[1]))
        except DialError as error:
            raise DialError(f"{self.source}, {error}.") from error

    def holds_data(self, cells: list[str]) -> bool:
        """Tell whether a row is neither blank nor a repeat of the header."""
        return any(cell.strip() for cell in cells) and [column_name(cell) for cell in cells] != self.names


@dataclass(frozen=True)
class NoHeader:
    """This result says that no header was found, and gives the first of the lines that come nearest to being one."""

    line: int
    """0 if no line names any of the columns."""
    missing: list[str]
    cells: list[str]


def read_text(path: Path) -> str:
    """Return a file's text in whichever usual encoding it has. If it is not text, the error names the file."""
    try:
        return as_text(path.read_bytes())
    except DialError as error:
        raise DialError(f"{path} {error}.") from error


def csv_rows(text: str, delimiter: str, *, strict: bool, first: int = 1) -> Iterator[Numbered]:
    """Yield the rows that are not blank, each with its line's number. `first` is that of the text's first line."""
    table = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first
    try:
        for row in table:
            if any(cells := tidy(row)):
                yield line, cells
            line = first + table.line_num
    except csv.Error as error:
        raise DialError(
            f"line {line} cannot be read ({error}); look for a quote that is not closed or doubled"
        ) from error


def tidy(row: Iterable[str]) -> list[str]:
    """Return the cells stripped and in NFC."""
    return [unicodedata.normalize("NFC", cell).strip() for cell in row]


def find_table(source: str, text: str, columns: Collection[str]) -> Table | NoHeader:
    """Return the table under the first line that names all the columns, or else the nearest miss.

    The header's delimiter is taken for the file's.
    """
    lines = io.StringIO(text, newline="")
    nearest = NoHeader(0, sorted(columns), [])
    for number, line in enumerate(lines, start=1):
        for delimiter in DELIMITERS:
            cells = split_line(line[: csv.field_size_limit()], delimiter)
            names = [column_name(cell) for cell in cells]
            if not (missing := sorted(name for name in columns if column_name(name) not in names)):
                return Table(source, number, delimiter, names, lines.read())
            if len(missing) < len(nearest.missing):
                nearest = NoHeader(number, missing, cells)
    return nearest


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of a single line, heeding CSV's quotes."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def column_name(cell: str) -> str:
    """Return a header's cell as names are compared: stripped, in lower case and in NFC."""
    return unicodedata.normalize("NFC", cell).strip().lower()


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, each with its number from 1.

    `splitlines` would also break at marks that may stand within a turn.
    """
    return ((number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1) if line.strip())
