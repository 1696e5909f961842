"""Train, validation and test, by case."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dialcli.dialogue import SPLITS, Split
from dialcli.files import digest
from dialcli.workspace.entries import CorpusEntry

HELD_OUT = 0.15


@dataclass(frozen=True)
class Assignment:
    """An assignment gives each case its split, and counts the near copies and the overruled dialogues."""

    by_case: dict[str, Split]
    near_copies: int
    """Cases that share the split of another, because they hold a near copy of one of its dialogues."""
    overruled: int
    """Dialogues that are not in the split that they declare."""

    @classmethod
    def of(cls, entries: Sequence[CorpusEntry], groups: Mapping[str, str]) -> "Assignment":
        """Assign splits to whole groups of cases. `groups` gives each case the one whose split it shares."""
        by_group = assign([replace(entry, case=groups[entry.case]) for entry in entries])
        by_case = {case: by_group[group] for case, group in groups.items()}
        overruled = sum(entry.split_declared and entry.own_split != by_case[entry.case] for entry in entries)
        return cls(by_case, len(by_case) - len(by_group), overruled)


def assign(entries: Sequence[CorpusEntry]) -> dict[str, Split]:
    """Return each case's split, which is the one that it declares, if any.

    The others go by date where most dialogues have one, else by the data set's own split, else by a hash of the case.
    """
    declared = _own([entry for entry in entries if entry.split_declared])
    entries = [entry for entry in entries if entry.case not in declared]
    if 2 * sum(entry.date is not None for entry in entries) > len(entries):
        latest: dict[str, datetime.date] = {}
        for entry in entries:
            latest[entry.case] = max(entry.date or datetime.date.min, latest.get(entry.case, datetime.date.min))
        return _in_order(sorted(latest, key=lambda case: (latest[case], case), reverse=True)) | declared
    splits = {entry.case: _by_hash(entry.case) for entry in entries}
    if any(entry.own_split == "train" for entry in entries):
        return splits | _own(entries) | declared
    # Among a few cases, the hash may leave a part empty.
    return (splits if set(splits.values()) == set(SPLITS) else _in_order(sorted(splits, key=digest))) | declared


def _own(entries: Sequence[CorpusEntry]) -> dict[str, Split]:
    """A case that stands in two parts goes to the later one."""
    return {entry.case: split for split in SPLITS for entry in entries if entry.own_split == split}


def _in_order(cases: Sequence[str]) -> dict[str, Split]:
    size = max(1, round(HELD_OUT * len(cases))) if len(cases) >= len(SPLITS) else 0
    return {
        case: "test" if rank < size else "validation" if rank < 2 * size else "train" for rank, case in enumerate(cases)
    }


def _by_hash(case: str) -> Split:
    share = int(digest(case)[:8], 16) / 16**8
    return "test" if share < HELD_OUT else "validation" if share < 2 * HELD_OUT else "train"
