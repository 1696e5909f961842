"""A table of replies and their references: CSV as spreadsheets save it, or JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from dialcli.documents.tables import NoHeader, column_name, find_table, numbered_lines, read_text, split_line
from dialcli.errors import DialError, unknown

Row = tuple[int, dict[str, str]]
"""Its first line, and its text by column."""


def read_replies(path: Path, columns: Sequence[str]) -> list[Row]:
    """Return the named columns of each row of a CSV, TSV or JSON Lines file, with the row's line number."""
    if not path.exists() or path.is_dir():
        raise DialError(f"{path} is not a file. Name a CSV, TSV or JSON Lines file with a row for each reply.")
    text = read_text(path)
    if not text.strip():
        raise DialError(f"{path} is empty. Give a table with the columns {', '.join(columns)}.")
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text)
    return list(_json_rows(path, text, columns) if is_json else _table_rows(path, text, columns))


def _table_rows(path: Path, text: str, columns: Sequence[str]) -> Iterator[Row]:
    table = find_table(str(path), text, columns)
    if isinstance(table, NoHeader):
        first_line = next(numbered_lines(text))[1][:2000]
        names = table.cells or max((split_line(first_line, delimiter) for delimiter in ",;\t"), key=len)
        raise DialError(f"{path}: {unknown('column', table.missing[0], filter(None, map(str.strip, names)))}")
    if twice := [name for name in columns if table.names.count(column_name(name)) > 1]:
        raise DialError(f"{path}, line {table.header_line} names the column {twice[0]} twice. Rename one of them.")
    places = {name: table.names.index(column_name(name)) for name in columns}
    width = max(place for place, name in enumerate(table.names) if name) + 1
    # Strictly, because an unclosed quote would turn the rows after it into one reply.
    rows = list(table.rows(strict=True))
    # A delimiter may end every row; one that only some rows have has shifted their cells.
    most = max(len(table.names), min((len(cells) for _, cells in rows), default=0))
    for line, cells in rows:
        if any(cells[len(table.names) :]) or not width <= len(cells) <= most:
            raise DialError(
                f"{path}, line {line} does not have the header's {width} cells. Delete the line if it holds no "
                f"replies, and put double quotes around any cell that holds '{table.delimiter}' or a line break."
            )
        yield line, {name: cells[place] for name, place in places.items()}


def _json_rows(path: Path, text: str, columns: Sequence[str]) -> Iterator[Row]:
    rows = []
    for line, content in numbered_lines(text):
        try:
            given = msgspec.json.decode(content, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise DialError(f"{path}, line {line} is not JSON Lines ({error}). Write one object a line.") from error
        rows.append((line, {column_name(key): value for key, value in given.items()}))
    keys = {key for _, row in rows for key in row}
    if missing := [name for name in columns if column_name(name) not in keys]:
        raise DialError(f"{path}: {unknown('key', missing[0], keys)}")
    for line, row in rows:
        values = {name: row.get(column_name(name)) for name in columns}
        if nested := [name for name, value in values.items() if isinstance(value, list | dict)]:
            raise DialError(f"{path}, line {line} has a list or an object under {nested[0]}. Give one text there.")
        yield line, {name: "" if value is None else str(value).strip() for name, value in values.items()}
