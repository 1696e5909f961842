"""A rehearsal in progress. Each turn is stored before anything else is done with it."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import msgspec

from dialcli import progress, speech
from dialcli.dialogue import State
from dialcli.errors import DialError
from dialcli.rehearsal.clock import Clock, Light
from dialcli.rehearsal.record import Entry, Issue, Setup, state_of
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.rehearsals import damaged_rehearsal

_ABBREVIATION = re.compile(r"\W?[A-Z][\w']{0,4}\.")


class Rehearsal:
    """A rehearsal holds the turns, the clock and the draft of one conversation with an agent.

    With no workspace, nothing is kept. With one, it is stored from its first turn on.
    """

    def __init__(self, setup: Setup, task: Task, workspace: Workspace | None, seconds: float = 0) -> None:
        self.setup, self.matter, self.rules = setup, setup.matter, setup.rules
        self.task = task
        self.heat = self.task.moot.heats[setup.rules.heat]
        self.game = task.game
        self.panel = self.task.panel_of(setup.rules.judges)
        self.clock = Clock(setup.rules.minutes, self.task.moot, seconds)
        self.id: int | None = None
        self.started = datetime.datetime.now(datetime.UTC)
        self.entries: list[Entry] = []
        self.draft = ""
        """What was typed and not yet sent."""
        self._workspace = workspace

    @classmethod
    def open(cls, workspace: Workspace, id: int) -> "Rehearsal":
        """Load a stored rehearsal, with its clock and draft as they were left. Raise if it is damaged."""
        stored = workspace.rehearsals.get(id)
        try:
            setup = msgspec.json.decode(stored.setup, type=Setup)
            rehearsal = cls(setup, load_task(setup.rules.task, workspace), workspace, stored.seconds)
            rehearsal.entries = [msgspec.json.decode(turn, type=Entry) for turn in stored.turns]
        except (msgspec.DecodeError, KeyError) as error:
            raise damaged_rehearsal(id) from error
        rehearsal.id, rehearsal.started, rehearsal.draft = id, stored.started, stored.draft
        return rehearsal

    @classmethod
    def readable(cls, workspace: Workspace, ids: Iterable[int]) -> Iterator["Rehearsal"]:
        """Yield the rehearsals with these ids. One that cannot be read is named on stderr, and hides no other."""
        for id in ids:
            try:
                yield cls.open(workspace, id)
            except DialError as error:
                progress.note(str(error))

    @property
    def turns(self) -> list[Entry]:
        """Return the entries that have not been withdrawn."""
        return [entry for entry in self.entries if not entry.withdrawn]

    @property
    def awaits_reply(self) -> bool:
        """Tell whether the last turn is the user's, so that the agent speaks next."""
        return bool(self.turns) and self.turns[-1].role == "partner"

    @property
    def light(self) -> Light:
        """Return the clock's light, taking the time before the first turn as the opening."""
        return self.clock.light(opening=not self.turns)

    @property
    def reached(self) -> list[Issue]:
        """Return the issues that either side has spoken of, in the matter's order."""
        numbers = {number for turn in self.turns for number in turn.issues}
        return [issue for number, issue in enumerate(self.matter.issues) if number in numbers]

    @property
    def state(self) -> State:
        """Return the conversation as an agent sees it, without the withdrawn turns."""
        return state_of(self.matter, self.turns)

    @property
    def is_over(self) -> bool:
        """Tell whether the game has ended. A task that is no game is never over."""
        return bool(self.game and self.game.is_over(self.state))

    @property
    def board(self) -> dict[str, str]:
        """Return where the game stands, as named figures, of which a task that is no game has none."""
        return self.game.board(self.state) if self.game else {}

    def fault(self, text: str) -> str | None:
        """Say why the rules of the game do not allow this answer, or return None."""
        return self.game.fault(self.state, text) if self.game else None

    def previous(self) -> "Rehearsal | None":
        """Return the last earlier rehearsal of this matter in which a question was answered, if there is one."""
        if not self._workspace:
            return None
        earlier = [id for id in self._workspace.rehearsals.ids(self.matter.key) if self.id is None or id < self.id]
        return next((each for each in self.readable(self._workspace, reversed(earlier)) if len(each.turns) > 2), None)

    def answer(self, text: str, *, cut_off: bool = False) -> None:
        """Stop the clock, and store the user's turn."""
        self.clock.stop()
        self._save({len(self.entries): Entry("partner", text, self.clock.used, cut_off=cut_off)})

    def reply(self, answer: Entry, question: Entry) -> None:
        """Store the last answer as the host read it, and the question that follows it."""
        self._save({self._standing()[-1]: answer, len(self.entries): replace(question, seconds=self.clock.used)})

    def withdraw(self) -> str | None:
        """Take back the last answer and whatever followed it, and return its text."""
        numbers = self._standing()[-1 if self.awaits_reply else -2 :]
        if not numbers:
            return None
        self._save({number: replace(self.entries[number], withdrawn=True) for number in numbers})
        return self.entries[numbers[0]].text

    def leave(self) -> None:
        """Stop the clock, and store it and the draft so that the rehearsal can be resumed."""
        self.clock.stop()
        self.keep()

    def keep(self) -> None:
        """Store the clock and the draft."""
        if self.id is not None or self.draft:
            self._save({})

    def cut_in(self, draft: str) -> tuple[str, str] | None:
        """Split a draft where the bench would interrupt: into the finished sentences, and the one just begun.

        Return None if the bench would not interrupt now.
        """
        if not self.heat.cuts_in_at or not self.turns:
            return None
        *finished, begun = speech.sentences(draft)
        words = " ".join(finished).split()
        # A full stop after a short capitalised word may be a citation's, as in "Fed. R".
        if len(begun.split()) > 1 or len(words) < self.heat.cuts_in_at or _ABBREVIATION.fullmatch(words[-1]):
            return None
        return draft[: draft.rindex(begun)].strip(), draft[draft.rindex(begun) :]

    def _standing(self) -> list[int]:
        return [number for number, entry in enumerate(self.entries) if not entry.withdrawn]

    def _save(self, changed: Mapping[int, Entry]) -> None:
        if self._workspace:
            if self.id is None:
                self.id = self._workspace.rehearsals.add(self.matter.key, msgspec.json.encode(self.setup).decode())
            encoded = {number: msgspec.json.encode(entry).decode() for number, entry in changed.items()}
            self._workspace.rehearsals.save(self.id, self.clock.used, len(self.entries), encoded, self.draft)
        self.entries = list((dict(enumerate(self.entries)) | dict(changed)).values())
