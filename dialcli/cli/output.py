"""Results on stdout: JSON for scripts, or text in which nothing a user wrote is read as markup."""

import sys
import textwrap
from collections.abc import Iterable, Sequence

import msgspec
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from dialcli.progress import note, printable

_WIDTH_IN_A_FILE = 200


def console() -> Console:
    """Return a console on stdout that reads no markup, and is wide if stdout is not a terminal."""
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)


def print_json(value: object) -> None:
    """Print a value as one line of JSON."""
    print_line(msgspec.json.encode(value))


def print_line(line: bytes) -> None:
    """Write a line as UTF-8 whatever the locale, and flush it, for a reader at the other end of a pipe."""
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def say(text: str = "", style: str = "", indent: int = 0) -> None:
    """Print text with nothing in it that a terminal would obey. Lines are wrapped only in a terminal."""
    line = Text(printable(text), style)
    if indent and sys.stdout.isatty():
        console().print(Padding.indent(line, indent))
    else:
        console().print(Text(textwrap.indent(line.plain, " " * indent), style), soft_wrap=not sys.stdout.isatty())


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table in which long cells are folded, never cut, and nothing is left that a terminal would obey."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        grid.add_column(printable(header), overflow="fold")
    for row in rows:
        grid.add_row(*(printable(str(cell)) for cell in row))
    console().print(grid)


def with_notes(facts: object, said: str, notes: Sequence[str], *, as_json: bool) -> None:
    """Print what was done, and notes on it. Scripts get the notes too, on stderr."""
    print_json(facts) if as_json else say(said)
    for line in notes:
        note(line) if as_json else say(line)
