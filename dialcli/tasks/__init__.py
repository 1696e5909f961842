"""All that is particular to a kind of conversation. Each task is a TOML file in this folder."""

import re
import tomllib
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import msgspec

from dialcli import speech
from dialcli.dialogue import Turn
from dialcli.errors import unknown


class Prompt(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    system: str
    request: str
    openers: tuple[str, ...]


class Actions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fewest words, procedure aside, that make a turn an action."""

    statement: int
    question: int
    cut_off: int
    procedure: tuple[str, ...]


class Task(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    name: str
    roles: dict[str, str]
    actions: Actions
    authorities: tuple[str, ...]
    reward: dict[str, float]
    prompt: Prompt

    def is_action(self, turn: Turn) -> bool:
        """Whether the agent made a move here, and not a procedural remark or a fragment."""
        return turn.role == "agent" and self._is_move(turn.text)

    @cached_property
    def _is_move(self) -> Callable[[str], bool]:
        # Each turn is asked about again for every state that has it in view.
        return lru_cache(maxsize=1024)(self._has_substance)

    def _has_substance(self, text: str) -> bool:
        substance = self.substance(text)
        length = len(substance.split())
        if "?" in substance:
            return length >= self.actions.question
        return length >= (self.actions.cut_off if speech.is_cut_off(text) else self.actions.statement)

    def substance(self, text: str) -> str:
        """The fluent text without its procedural sentences."""
        said = speech.sentences(speech.fluent(text))
        return " ".join(sentence for sentence in said if not self._procedure.fullmatch(sentence.rstrip(".?!, ")))

    def cited(self, text: str) -> list[str]:
        return self._authorities.findall(text)

    @cached_property
    def _procedure(self) -> re.Pattern[str]:
        phrase = "|".join(self.actions.procedure)
        return re.compile(rf"(?>(?:{phrase})(?!\w)[,;:]?\s*)+", re.IGNORECASE)

    @cached_property
    def _authorities(self) -> re.Pattern[str]:
        return re.compile("|".join(self.authorities))


@cache
def load_task(name: str) -> Task:
    known = {path.name.removesuffix(".toml"): path for path in files(__name__).iterdir() if ".toml" in path.name}
    if name not in known:
        raise unknown("task", name, known)
    return msgspec.convert({"name": name} | tomllib.loads(known[name].read_text(encoding="utf-8")), Task)
