"""The tables of a task whose agent chooses prompts. PARL reads them, so they stand below it."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self

from dialcli.dialogue import Label
from dialcli.taskspec.prompt_actions import Care, Dimensions, FollowUps, Prompts
from dialcli.taskspec.sections import Guards
from dialcli.taskspec.task import Mistake, Part, Task
from dialcli.taskspec.validation import broken_patterns


class EmpathyTask(Task, frozen=True, kw_only=True):
    """The agent of this task listens, and its actions are prompts to a language model."""

    dimensions: Dimensions
    emotions: dict[str, float]
    """Each with its valence, from -1 to 1."""
    follow_ups: dict[str, FollowUps]
    guards: Guards = Guards()
    care: Care = Care()

    learns: ClassVar[tuple[Part, ...]] = ("policy", "llm")
    shows_acts: ClassVar[bool] = True
    lacking: ClassVar[str] = "has no prompts to choose from"

    def described(self, label: Label) -> dict[str, object]:
        """Return a label with the prompts that its act stands for."""
        return super().described(label) | {"prompts": Prompts(self.dimensions).prompts(label.act)}

    def mistakes(self, own: Mapping[str, Any], base: Self) -> Iterator[Mistake]:
        """Yield the guards' patterns that do not compile."""
        return broken_patterns(self.guards.patterns)
