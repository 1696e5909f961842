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
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)


def print_json(value: object) -> None:
    print_line(msgspec.json.encode(value))


def print_line(line: bytes) -> None:
    """As UTF-8 whatever the locale, and at once, for a reader at the other end of a pipe."""
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def say(text: str = "", style: str = "", indent: int = 0) -> None:
    line = Text(printable(text), style)
    if indent and sys.stdout.isatty():
        console().print(Padding.indent(line, indent))
    else:
        console().print(Text(textwrap.indent(line.plain, " " * indent), style), soft_wrap=not sys.stdout.isatty())


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        grid.add_column(printable(header), overflow="fold")
    for row in rows:
        grid.add_row(*(printable(str(cell)) for cell in row))
    console().print(grid)


def removed(facts: object, said: str, notes: Sequence[str], *, as_json: bool) -> None:
    """What stays is said to scripts too."""
    print_json(facts) if as_json else say(said)
    for line in notes:
        note(line) if as_json else say(line)
