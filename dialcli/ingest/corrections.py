"""Which stored dialogues the files that were just read correct, or no longer hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from dialcli.errors import DialError
from dialcli.ingest.arrivals import Reading, file_key
from dialcli.workspace import near_copies
from dialcli.workspace.corpus_writer import CorpusWriter

_SUFFIX = re.compile(r"~[0-9a-f]{6}$")
_ALIKE = 0.5
"""The share of its word triples that a corrected dialogue keeps."""


class Corrections:
    def __init__(
        self,
        writer: CorpusWriter,
        by_file: Mapping[str, Sequence[Reading]],
        passed_over: Collection[str],
        *,
        replacing: bool,
    ) -> None:
        """`passed_over` holds the digests of dialogues that the files still hold, though they were not taken."""
        self.rewritten: set[str] = set()
        """The ids of those whose turns are as they were, and whose other fields are the file's now."""
        self.replaced: set[str] = set()
        """Of those that make way for other text under their id."""
        self.dropped: set[str] = set()
        self._writer, self._stored, self._passed_over = writer, writer.digests(), passed_over
        self._stored_texts = set(self._stored.values())
        self._read_texts = {each.digest for readings in by_file.values() for each in readings} | set(passed_over)
        self._by_id = defaultdict[str, set[str]](set)
        for id in self._stored:
            for given in (id, _SUFFIX.sub("", id)):
                self._by_id[given].add(id)
        for file, readings in by_file.items():
            self._compare(file, readings, replacing)
        self.dropped -= self.replaced

    def _compare(self, file: str, readings: Sequence[Reading], replacing: bool) -> None:
        earlier = self._writer.readings(file_key(file))
        outdated = set(earlier.values()) - {earlier.get(each.as_read, "") for each in readings}
        same = {id for each in readings for id in self._by_id[each.id] if self._stored[id] == each.digest}
        stale = {id for id in outdated - same if self._stored[id] not in self._passed_over}
        namesakes = {id for each in readings for id in self._by_id[each.id]}
        self.rewritten |= outdated & same
        self.dropped |= stale
        self.replaced |= stale & namesakes
        if replacing:
            self.replaced |= self._unread(namesakes)
            return
        changed = [each for each in readings if each.digest not in self._stored_texts]
        # A file that is mostly stored already is a later copy of one that was read under another name.
        continues = not earlier and 2 * len(changed) < len(readings)
        corrected = {id for each in changed if (id := self._corrected_by(each, namesakes if continues else stale))}
        lost, new = self._unread(stale - corrected), len(changed) - len(corrected)
        # Next week's export may well have the same name as this week's.
        if 2 * len(lost) > len(set(earlier.values())) and 2 * new > len(readings):
            raise DialError(
                f"{file} was ingested before, and now holds mostly other dialogues. Nothing was stored. If it corrects "
                "the earlier ones, add --replace. If it adds to them, give the file another name."
            )
        self.replaced |= corrected

    def _corrected_by(self, reading: Reading, among: set[str]) -> str | None:
        likeness = {
            id: near_copies.overlap(near_copies.sketch(old.dialogue.turns), reading.sketch)
            for id in sorted(self._unread(self._by_id[reading.id] & among))
            if (old := self._writer.get(id))
        }
        return max((id for id in likeness if likeness[id] >= _ALIKE), key=likeness.__getitem__, default=None)

    def _unread(self, ids: set[str]) -> set[str]:
        """Those whose text none of the files holds."""
        return {id for id in ids if self._stored[id] not in self._read_texts}
