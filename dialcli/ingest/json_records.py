"""The records of a JSON file: one a line, a list of them, or one alone."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from dialcli.errors import DialError
from dialcli.ingest.reader import numbered_lines, text_of
from dialcli.ingest.sources import File

DEEPEST = 64
_TOO_DEEP = f"is nested more than {DEEPEST} levels deep"


class Record(NamedTuple):
    place: str
    value: Any
    fault: str = ""


def records(file: File) -> Iterator[Record]:
    if not (text := text_of(file)).strip():
        raise DialError("the file is empty")
    first = next(numbered_lines(text))[1].strip()
    whole = None if first.endswith(("}", "]")) and first != text.strip() else _parsed("line 1", text)
    if whole and not whole.fault:
        listed = isinstance(whole.value, list)
        yield from (Record(f"record {at}", each) for at, each in enumerate(whole.value, start=1)) if listed else [whole]
    elif whole and (first == text.strip() or not re.search(r"[\r\n]\{\s*\"[^\r\n]*\}\s*(?:[\r\n]|$)", text)):
        byte = re.search(r"\(byte (\d+)\)", whole.fault)
        line = text.encode()[: int(byte[1]) if byte else None].count(b"\n") + 1
        raise DialError(whole.fault if whole.fault == _TOO_DEEP else f"line {line} is {whole.fault}")
    else:
        yield from (_parsed(f"line {number}", line) for number, line in numbered_lines(text))


def _parsed(place: str, text: str) -> Record:
    try:
        level = [value := msgspec.json.decode(text)]
    except RecursionError:
        return Record(place, None, _TOO_DEEP)
    except (msgspec.DecodeError, UnicodeError) as error:
        return Record(place, None, f"not valid JSON: {error}")
    for _ in range(DEEPEST + 1):
        parts = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [inner for part in parts for inner in part]
    return Record(place, None, _TOO_DEEP) if level else Record(place, value)
