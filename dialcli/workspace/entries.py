"""A corpus without its text: what dialogues are selected by."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from dialcli.dialogue import Split
from dialcli.errors import DialError, unknown
from dialcli.files import digest
from dialcli.workspace import origins

_HEARING = re.compile(r"\d{4}\..+-t\d+")
"""An Oyez id, which means the same in every corpus."""


@dataclass(frozen=True)
class CorpusEntry:
    """An entry describes a dialogue without its text."""

    id: str
    case: str
    date: datetime.date | None
    domain: str
    own_split: Split | None
    split: Split | None
    turns: int
    digest: str
    """Of the turns' text: it tells a transcript under any id, in any corpus."""
    split_declared: bool = False
    """Whether `own_split` was stated for the dialogue, and not just read from its file's name."""


@dataclass(frozen=True)
class Corpus:
    """A corpus holds its task and an entry for each of its dialogues, but none of their text."""

    name: str
    task: str
    entries: tuple[CorpusEntry, ...]
    given_task: str
    """The task without any acts that were found in the corpus."""
    created: str

    @property
    def sources(self) -> origins.Sources:
        """Return the sources to cache results under, so that they go when this corpus is removed."""
        return origins.of_corpora(self.name)

    @property
    def domains(self) -> dict[str, int]:
        """Return the number of dialogues in each domain, the largest first."""
        return dict(Counter(entry.domain for entry in self.entries).most_common())

    @property
    def turns(self) -> int:
        """Return the number of turns in all the dialogues together."""
        return sum(entry.turns for entry in self.entries)

    def select(self, split: str | None = None, domains: Iterable[str] | None = None) -> list[CorpusEntry]:
        """Return the entries in this split and these domains, where None means all. Raise for an unknown domain."""
        wanted = set(self.domains if domains is None else domains)
        for domain in sorted(wanted - set(self.domains)):
            raise unknown("domain", domain, self.domains)
        return [entry for entry in self.entries if entry.domain in wanted and split in (None, entry.split)]

    def find(self, id: str) -> CorpusEntry:
        """Return the entry with this id, or the first of the one case whose ids begin with it."""
        begun = [entry for entry in self.entries if entry.id.startswith(id)]
        # 2017.16-122 must not be confused with 2017.16-1220.
        whole = [entry for entry in begun if not entry.id[len(id) :][:1].isalnum()]
        found = [entry for entry in begun if entry.id == id] or whole or begun
        if len({entry.case for entry in found}) == 1:
            return found[0]
        ids = [entry.id for entry in self.entries]
        hints = [entry.id for entry in found] or [other for other in ids if id in other] or get_close_matches(id, ids)
        problem = "Several cases have ids that begin" if found else f"No dialogue of {self.name} has an id that begins"
        raise DialError(f"{problem} with '{id}'. Give one such as {', '.join((hints or ids)[:5])}.")

    def cases_with(self, dialogues: Mapping[str, str], *, same_ids: bool = False) -> set[str]:
        """Return the cases that hold any of these dialogues, which are given as digests by id.

        Two tables may both count from 1. So an id tells a dialogue only if they are known to have the `same_ids`, or if
        most of the ids that they share have the same text.
        """
        digests, shared = set(dialogues.values()), [entry for entry in self.entries if entry.id in dialogues]
        same_ids = same_ids or 2 * sum(dialogues[entry.id] == entry.digest for entry in shared) > len(shared)
        by_id = [entry for entry in shared if same_ids or _HEARING.fullmatch(entry.id)]
        return {entry.case for entry in by_id} | {entry.case for entry in self.entries if entry.digest in digests}


def spread(entries: Iterable[CorpusEntry], limit: int | None) -> list[CorpusEntry]:
    """Return a fixed sample in which each domain keeps about its share, and small ones are not left out."""
    shuffled = sorted(entries, key=lambda entry: digest(entry.id))
    sizes, taken, places = Counter(entry.domain for entry in shuffled), Counter[str](), {}
    for entry in shuffled:
        places[entry] = taken[entry.domain] / sizes[entry.domain]
        taken[entry.domain] += 1
    return sorted(sorted(shuffled, key=places.__getitem__)[:limit], key=lambda entry: entry.id)
