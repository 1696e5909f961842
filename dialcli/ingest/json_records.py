"""The records of a JSON file: one a line, a list of them, or one alone."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dialcli.documents.tables import numbered_lines
from dialcli.errors import DialError
from dialcli.ingest.reader import text_of
from dialcli.ingest.sources import File

DEEPEST = 64
_TOO_DEEP = f"is nested more than {DEEPEST} levels deep"


class Record(NamedTuple):
    """A record is a JSON value with its place in the file, or else the fault that kept it from being parsed."""

    place: str
    value: Any
    fault: str = ""


def records(file: File) -> Iterator[Record]:
    """Yield a file's records. A bad line of JSON Lines is a record with a fault; any other bad file is an error."""
    if not (text := text_of(file)).strip():
        raise DialError("the file is empty")
    first = next(numbered_lines(text))[1].strip()
    whole = None if first.endswith(("}", "]")) and first != text.strip() else _parsed("line 1", text)
    if whole and not whole.fault:
        listed = isinstance(whole.value, list)
        yield from (Record(f"record {at}", each) for at, each in enumerate(whole.value, start=1)) if listed else [whole]
    elif whole and (first == text.strip() or not re.search(r"[\r\n]\{\s*\"[^\r\n]*\}\s*(?:[\r\n]|$)", text)):
        raise DialError(whole.fault)
    else:
        yield from (_parsed(f"line {number}", line) for number, line in numbered_lines(text))


def _parsed(place: str, text: str) -> Record:
    try:
        # Python writes NaN for what is missing.
        level = [value := json.loads(text, parse_constant=lambda _: None)]
        for _ in range(DEEPEST + 1):
            "".join(each for each in level if isinstance(each, str)).encode()
            parts = (
                [*each, *each.values()] if isinstance(each, dict) else each
                for each in level
                if isinstance(each, dict | list)
            )
            level = [inner for part in parts for inner in part]
    except RecursionError:
        return Record(place, None, _TOO_DEEP)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno} is " if "\n" in text.strip() else ""
        return Record(place, None, f"{where}not valid JSON: {error.msg} (column {error.colno})")
    except ValueError:
        return Record(place, None, "not valid JSON: it holds half a character, or a number of thousands of digits")
    return Record(place, None, _TOO_DEEP) if level else Record(place, value)
