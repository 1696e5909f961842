"""Tables as spreadsheets save them: with any usual delimiter, and perhaps under a title."""

import csv
import io
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from dialcli.errors import DialError
from dialcli.ingest.reader import decoded
from dialcli.ingest.sources import File, Skipped

DELIMITERS = ",;\t|"
# A cell may hold a whole dialogue.
csv.field_size_limit(10_000_000)


@dataclass(frozen=True)
class Table:
    source: str
    header_line: int
    delimiter: str
    names: list[str]
    """Of the columns, as `column_name` spells them."""
    body: str

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line and its cells, without blank rows and repeats of the header."""
        lines = io.StringIO(self.body, newline="")
        table = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
        line = self.header_line + 1
        try:
            for row in table:
                if self.holds_data(row):
                    yield line, [unicodedata.normalize("NFC", cell).strip() for cell in row]
                line = self.header_line + table.line_num + 1
        except csv.Error as error:
            raise DialError(
                f"{self.source}, line {line} cannot be read ({error}). Look for an unclosed quote."
            ) from error

    def holds_data(self, cells: list[str]) -> bool:
        return any(cell.strip() for cell in cells) and [column_name(cell) for cell in cells] != self.names


@dataclass(frozen=True)
class NoHeader:
    """The first of the lines that come nearest to being one."""

    line: int
    """0 if no line names any of the columns."""
    missing: list[str]
    cells: list[str]


def read_text(path: Path) -> str:
    text = decoded(File(str(path), path.name, path.read_bytes()))
    if isinstance(text, Skipped):
        raise DialError(f"{text.source} is not UTF-8 or UTF-16 text. Save the file as 'CSV UTF-8'.")
    return text


def find_table(source: str, text: str, columns: Collection[str]) -> Table | NoHeader:
    """The header is the first line that names all the columns, and its delimiter is the file's."""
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
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def column_name(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip().lower()
