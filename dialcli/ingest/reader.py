"""What a format's reader must do."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dialcli.dialogue import Dialogue
from dialcli.files import as_text
from dialcli.ingest.sources import File, Skipped

_UNSEEN = re.compile(r"\ufeff|\x1b\[[\d;]*m")
"""The marks of files that were joined, and a terminal's colours."""


@dataclass(frozen=True)
class Found:
    source: str
    dialogue: Dialogue
    task: str | None = None
    """If the file names one."""
    note: str = ""
    """What was left out of it."""


class Reader:
    """Is fed files in any order, and yields dialogues as soon as they are whole."""

    corpus: str | None = None
    """The data set's name, if the format has just one."""
    task: str | None = None
    """The kind of conversation, if the format holds just one."""
    names_roles = True
    """Whether the format says who the agent is."""
    endings: tuple[str, ...]

    def __init__(self, columns: Mapping[str, str] | None = None) -> None:
        """`columns` are the user's names for those of a table, by role."""
        self.columns = dict(columns or {})

    def recognises(self, file: File) -> bool:
        raise NotImplementedError

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """A `DialError` skips the rest of the file, and goes on from its name."""
        raise NotImplementedError

    def may_adopt(self, file: File) -> bool:
        """Whether it could belong with one of this format. Such a file waits until all others have been fed."""
        return False

    def adopts(self, file: File) -> bool:
        return False

    def finish(self) -> Iterator[Found | Skipped]:
        """Yield what was still waiting for another file."""
        return iter(())

    def companions(self, path: Path) -> list[Path]:
        """The files beside `path` that it needs in order to be whole."""
        return []


@lru_cache(maxsize=1)
def text_of(file: File) -> str:
    """Cached, as several readers look at a file before one takes it."""
    return _UNSEEN.sub("", unicodedata.normalize("NFC", as_text(file.data)))


def domain_name(text: str) -> str:
    return "-".join(text.lower().split())


def beginning(file: File, size: int = 1 << 16) -> str:
    """Enough text to tell a format by. It may end within a character."""
    return file.data[:size].decode(json.detect_encoding(file.data), "ignore")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. `splitlines` would also break at marks that may stand within a turn."""
    return ((number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1) if line.strip())
