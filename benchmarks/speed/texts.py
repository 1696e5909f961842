"""The dialogues that the speed benchmarks run on."""

from collections.abc import Iterable

from dialcli.demo import FICTIONAL_ARGUMENTS
from dialcli.dialogue import Dialogue
from dialcli.files import digest
from dialcli.ingest.intake import Intake


def hearings(source: str | None, count: int) -> list[Dialogue]:
    """With no source, all the fictional ones."""
    intake = Intake([source or str(FICTIONAL_ARGUMENTS)])
    found = sorted((each.dialogue for each in intake), key=lambda each: digest(each.id))
    intake.require_any()
    return found[:count] if source else found


def utterances(dialogues: Iterable[Dialogue]) -> list[str]:
    return list(dict.fromkeys(turn.text for dialogue in dialogues for turn in dialogue.turns))
