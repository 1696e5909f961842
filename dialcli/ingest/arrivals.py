"""Dialogues that have been read, and wait until all the sources are known to be whole."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from dialcli.files import digest
from dialcli.ingest.intake import Taken
from dialcli.ingest.sources import is_url
from dialcli.workspace import near_copies
from dialcli.workspace.corpora import turns_digest
from dialcli.workspace.corpus_writer import Stored

_HELD_BYTES = 32 << 20


class Reading(NamedTuple):
    """A reading identifies a dialogue as a file gives it, without holding its text."""

    id: str
    as_read: str
    """A digest of all of it."""
    digest: str
    """Of its turns' text."""
    sketch: bytes
    may_rename: bool
    """Whether its id means nothing beyond its own file."""


@dataclass(frozen=True)
class Arrival:
    """An arrival is a dialogue that is ready to be stored, with where it was read."""

    source: str
    file: str
    as_read: str
    new: Stored
    may_rename: bool
    of_data_set: bool


class Arrivals:
    """Arrivals hold the dialogues that were read, in order, until they are stored.

    Many are held in a file with no name, so that memory does not grow with the corpus.
    """

    def __init__(self, folder: Path) -> None:
        self.by_file: defaultdict[str, list[Reading]] = defaultdict(list)
        self._spool, self._sizes = tempfile.SpooledTemporaryFile(_HELD_BYTES, dir=str(folder)), list[int]()  # noqa: SIM115

    def add(self, taken: Taken, domain: str, *, domain_guessed: bool) -> None:
        """Hold a dialogue under this domain, and list its reading in `by_file`."""
        dialogue, sketch = taken.dialogue, near_copies.sketch(taken.dialogue.turns)
        as_read = digest(msgspec.json.encode(dialogue).decode())
        may_rename, of_data_set = not taken.reader.names_roles, bool(taken.reader.corpus)
        self.by_file[taken.file].append(Reading(dialogue.id, as_read, turns_digest(dialogue.turns), sketch, may_rename))
        # A public data set's split is only a word in its file's name.
        declared = bool(dialogue.split) and not of_data_set
        new = Stored(
            replace(dialogue, case=dialogue.case or dialogue.id, domain=domain), domain_guessed, declared, sketch
        )
        arrival = Arrival(taken.source, taken.file, as_read, new, may_rename, of_data_set)
        self._sizes.append(self._spool.write(msgspec.msgpack.encode(arrival)))

    def __iter__(self) -> Iterator[Arrival]:
        self._spool.seek(0)
        return (msgspec.msgpack.decode(self._spool.read(size), type=Arrival) for size in self._sizes)

    def close(self) -> None:
        """Discard the held dialogues and their temporary file."""
        self._spool.close()


def file_key(file: str) -> str:
    """Return a digest of a file's real path or address, since either may itself be private."""
    return digest(file if is_url(file) else os.path.realpath(file))
