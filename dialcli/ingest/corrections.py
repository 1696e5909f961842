"""Which stored dialogues the files that were just read correct, or no longer hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import islice

from dialcli.errors import DialError
from dialcli.ingest.arrivals import Reading, file_key
from dialcli.workspace import near_copies
from dialcli.workspace.corpus_writer import CorpusWriter

_SUFFIX = re.compile(r"~[0-9a-f]{6}$")
_ALIKE = 0.5
"""The share of its word triples that a corrected dialogue keeps."""
_MARGIN, _OTHERS_COMPARED = 0.1, 20
"""Interviews that follow one script are all alike, so it must also be nearer to the old one than to others."""


class Corrections:
    """Corrections say which stored dialogues an ingest rewrites, replaces or drops. They write nothing themselves."""

    def __init__(
        self,
        writer: CorpusWriter,
        by_file: Mapping[str, Sequence[Reading]],
        passed_over: Collection[str],
        faults: Mapping[str, str],
        *,
        replacing: bool,
    ) -> None:
        """Compare each file's readings with what is stored.

        `passed_over` holds the digests of dialogues that were read and not taken, and `faults` one fault of each file.
        """
        self.places: dict[tuple[str, str], str] = {}
        """By file and reading, the stored id that it has or takes over, so that a run still knows it."""
        self.rewritten: set[str] = set()
        """The ids of those whose turns are as they were, and whose other fields are the file's now."""
        self.replaced: set[str] = set()
        """Of those that make way for other text under their id."""
        self.dropped: set[str] = set()
        self.shared: set[str] = set()
        """Of those that their file no longer gives, but another one did."""
        self._writer, self._stored, self._sketch = writer, writer.digests(), cache(writer.sketch)
        self._passed_over, self._faults, self._replacing = passed_over, faults, replacing
        self._stored_texts = set(self._stored.values())
        self._read_texts = {each.digest for readings in by_file.values() for each in readings} | set(passed_over)
        self._by_id = defaultdict[str, set[str]](set)
        for id in self._stored:
            for given in (id, _SUFFIX.sub("", id)):
                self._by_id[given].add(id)
        for file, readings in by_file.items():
            self._compare(file, readings)

    def _compare(self, file: str, readings: Sequence[Reading]) -> None:
        earlier = self._writer.readings(file_key(file))
        own = set(earlier.values())
        same = {each: id for each in readings for id in self._by_id[each.id] if self._stored[id] == each.digest}
        self.places |= {(file, each.as_read): id for each, id in same.items()}
        outdated = own - {earlier.get(each.as_read, "") for each in readings}
        self.rewritten |= {id for id in same.values() if id in outdated or self._replacing}
        stale = {id for id in outdated - set(same.values()) if self._stored[id] not in self._passed_over}
        changed = [each for each in readings if each.digest not in self._stored_texts]
        # A file that is mostly stored already is a later copy of one that was read under another name.
        continues = not earlier and 2 * len(changed) < len(readings)
        unlike = self._correct_own(file, changed, stale)
        if continues or (self._replacing and not stale):
            self._correct_others(file, readings if self._replacing else changed)
        gone = stale - self.replaced
        if not self._replacing:
            self._require_evident(file, self._unread(gone), unlike, len(own))
            self.shared |= {id for id in self._unread(gone) if self._writer.count_files(id) > 1}
        self.dropped |= gone - self.shared

    def _correct_own(self, file: str, changed: Sequence[Reading], stale: set[str]) -> set[str]:
        """Return those that were replaced by something that does not look like a correction."""
        unlike = set[str]()
        for each in changed:
            if namesakes := self._unread(self._by_id[each.id] & stale) - self.replaced:
                if not (id := self._corrected_by(each, namesakes)):
                    unlike.add(id := min(namesakes))
                self.replaced.add(id)
                self.places[file, each.as_read] = id
        return unlike

    def _correct_others(self, file: str, readings: Sequence[Reading]) -> None:
        for each in readings:
            namesakes = self._unread(self._by_id[each.id]) - self.replaced
            told = each.id if self._replacing and not each.may_rename and each.id in namesakes else None
            if id := told or self._corrected_by(each, namesakes):
                # An ingest without --replace may have stored the new text beside the old.
                if beside := self.places.get((file, each.as_read)):
                    self.dropped.add(beside)
                self.replaced.add(id)
                self.places[file, each.as_read] = id

    def _require_evident(self, file: str, gone: set[str], unlike: set[str], earlier: int) -> None:
        """Next week's export may well have the same name as this week's, and a file may be cut or miswritten."""
        if gone and file in self._faults:
            raise DialError(
                f"{self._faults[file]}. So {len(gone):,} of the dialogues that this file gave before would be removed. "
                "Nothing was stored. Mend the file, or add --replace."
            )
        if 2 * len(gone | unlike) > earlier:
            raise DialError(
                f"{file} no longer holds {len(gone | unlike):,} of the {earlier:,} dialogues that it gave before. "
                "Nothing was stored. To remove them, add --replace. To keep them, give the file another name."
            )

    def _corrected_by(self, reading: Reading, namesakes: set[str]) -> str | None:
        def likeness(id: str) -> float:
            return near_copies.overlap(self._sketch(id), reading.sketch)

        if not (best := max(sorted(namesakes), key=likeness, default=None)):
            return None
        others = (id for id in self._stored if id not in self._by_id[reading.id])
        usual = max(map(likeness, islice(others, _OTHERS_COMPARED)), default=0)
        return best if likeness(best) >= max(_ALIKE, usual + _MARGIN) else None

    def _unread(self, ids: set[str]) -> set[str]:
        """Those whose text none of the files holds."""
        return {id for id in ids if self._stored[id] not in self._read_texts}
