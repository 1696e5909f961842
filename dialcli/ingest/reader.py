"""What a format's reader must do."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dialcli.dialogue import Dialogue
from dialcli.ingest.sources import File, Skipped


@dataclass(frozen=True)
class Found:
    source: str
    dialogue: Dialogue
    task: str | None = None
    """If the file names one."""


class Reader:
    """Is fed files in any order, and yields dialogues as soon as they are whole."""

    corpus: str | None = None
    """The data set's name, if the format has just one."""
    task: str | None = None
    """The kind of conversation, if the format holds just one."""
    endings: tuple[str, ...]

    def recognises(self, file: File) -> bool:
        raise NotImplementedError

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        raise NotImplementedError

    def finish(self) -> Iterator[Found | Skipped]:
        """Yield what was still waiting for another file."""
        return iter(())

    def companions(self, path: Path) -> list[Path]:
        """The files beside `path` that it needs in order to be whole."""
        return []


def json_text(data: bytes, errors: str = "strict") -> str:
    return data.decode(json.detect_encoding(data), errors)
