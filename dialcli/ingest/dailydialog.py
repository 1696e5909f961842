"""DailyDialog: a dialogue a line, and `__eou__` after each turn."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from dialcli import speech
from dialcli.dialogue import SPLITS, Dialogue, Split
from dialcli.documents.tables import numbered_lines
from dialcli.files import digest
from dialcli.ingest import alternating, splits
from dialcli.ingest.detokenising import as_typed
from dialcli.ingest.reader import Found, Reader, beginning, text_of
from dialcli.ingest.sources import File, Skipped

_END_OF_TURN = "__eou__"
_END_OF_DIALOGUE = re.compile(rf"{_END_OF_TURN}\s*(?:[\r\n]|\Z)")


class DailyDialogReader(Reader):
    """This reader takes DailyDialog, and holds its dialogues back until it has seen all their copies."""

    corpus = "dailydialog"
    task = alternating.TASK
    endings = (".txt",)

    def __init__(self, columns: Mapping[str, str] | None = None) -> None:
        super().__init__(columns)
        self._copies: defaultdict[str, list[Found]] = defaultdict(list)

    def recognises(self, file: File) -> bool:
        """Tell whether a line near the file's start ends in `__eou__`."""
        return _END_OF_DIALOGUE.search(beginning(file)) is not None

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """Keep each line's dialogue for `finish`, and yield only the lines that are skipped."""
        unfinished = None
        for number, line in numbered_lines(text_of(file)):
            place = f"{file.source}, line {number}"
            if not line.rstrip().endswith(_END_OF_TURN):
                unfinished = number
                yield Skipped(place, f"the line does not end in {_END_OF_TURN}; put one whole dialogue on each line")
            elif unfinished == number - 1:
                yield Skipped(place, "the line may be the rest of the one above; join them, or delete that one")
            elif (dialogue := _dialogue(line, splits.named_in(file.name))).turns:
                self._copies[dialogue.id].append(Found(place, dialogue))
            else:
                yield Skipped(place, "the dialogue has no text")

    def finish(self) -> Iterator[Found | Skipped]:
        """Yield every dialogue, with all its copies made the same.

        The data set repeats dialogues with other punctuation, also across its parts. Each copy gets the text of the one
        with the most turns, and the last of their splits in the order train, validation, test.
        """
        for _, copies in sorted(self._copies.items()):
            dialogues = [copy.dialogue for copy in copies]
            kept = min(dialogues, key=lambda dialogue: (-len(dialogue.turns), [turn.text for turn in dialogue.turns]))
            split = max((each.split for each in dialogues if each.split), key=SPLITS.index, default=None)
            yield from (Found(copy.source, replace(kept, split=split)) for copy in copies)


def _dialogue(line: str, split: Split | None) -> Dialogue:
    id = "daily-" + digest(speech.words(line.replace(_END_OF_TURN, " ")))[:12]
    turns = alternating.turns_of(map(as_typed, line.split(_END_OF_TURN)))
    return Dialogue(id, turns, case=id, domain="dailydialog", split=split)
