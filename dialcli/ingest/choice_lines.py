"""The input of `rank`: JSON Lines, a state with its candidates on each."""

import codecs
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec

from dialcli.dialogue import Choice, State, Turn
from dialcli.errors import DialError

_EXAMPLE = '{"context": "...", "history": [{"role": "partner", "text": "..."}], "candidates": ["...", "..."]}'


class _Line(msgspec.Struct):
    history: tuple[Turn, ...]
    candidates: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    context: str | None = None


def read_choices(lines: Iterable[bytes]) -> Iterator[Choice]:
    for number, line in enumerate(lines, start=1):
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                fields = msgspec.json.decode(text, type=_Line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise DialError(
                    f"Line {number} cannot be read: {error}. Send one object a line, in UTF-8, "
                    f"with the roles agent, partner or other: {_EXAMPLE}"
                ) from error
            yield Choice(State(fields.context or "", fields.history), fields.candidates)
