"""Prompts as actions: what an agent can ask of its language model, in dimensions that are chosen together."""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from dialcli.errors import DialError, unknown
from dialcli.taskspec.sections import TomlTable

Mood = Literal["negative", "neutral", "positive"]
MOODS: tuple[Mood, ...] = ("negative", "neutral", "positive")
NONE = "none"
"""The choice that asks for nothing, and the act that is made only of such."""
_NAME = re.compile(r"[a-z][a-z0-9_]*")


class Behaviour(TomlTable, frozen=True):
    """A behaviour is one choice in a dimension: a prompt, and the rules that label a logged reply with it."""

    prompt: str = ""
    openers: tuple[str, ...] = ()
    example: tuple[str, str] | None = None
    """A message, and a reply that shows the behaviour."""
    mood: Mood | None = None
    """A logged reply gets this behaviour after that mood."""
    pattern: str = ""
    """Or, before that, if it matches this. A written reply must match it."""

    def shows_in(self, reply: str) -> bool:
        """Tell whether the reply matches this behaviour's pattern. Without a pattern, none does."""
        return bool(self.pattern and re.search(self.pattern, reply, re.IGNORECASE))


Dimensions = dict[str, dict[str, Behaviour]]


class FollowUps(TomlTable, frozen=True):
    """Follow-ups are what a person might say next, had the conversation a certain quality or lacked it."""

    level: Literal["turn", "dialogue"]
    pleased: tuple[str, ...]
    displeased: tuple[str, ...]


class Care(TomlTable, frozen=True):
    """A message that matches `pattern` gets the fixed `reply`, and is not left to a model."""

    pattern: str = "(?!)"
    reply: str = ""


@dataclass(frozen=True)
class Prompts:
    """An act is one choice of each dimension. Its name lists those that are not `none`, as in `comfort,ask`."""

    dimensions: Dimensions

    @classmethod
    def read(cls, path: Path) -> "Prompts":
        """Read a user's dimensions and behaviours from a TOML file, or raise at the first mistake."""
        try:
            tables = tomllib.loads(path.expanduser().read_text(encoding="utf-8-sig"))
            if set(tables) != {"dimensions"} or not isinstance(tables["dimensions"], dict):
                raise ValueError("every table must be named [dimensions.DIMENSION.BEHAVIOUR]")
            actions = cls({name: _choices(name, table) for name, table in tables["dimensions"].items()})
            for fault in actions._faults():
                raise ValueError(fault)
        except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
            raise DialError(f"{path} cannot be used as actions: {error}. Give a TOML file in UTF-8.") from error
        except ValueError as error:
            keys = f"{', '.join(Behaviour.__struct_fields__)}; a mood is one of {', '.join(MOODS)}"
            raise DialError(f"{path} cannot be used as actions: {error}. A behaviour's keys are {keys}.") from error
        return actions

    @cached_property
    def acts(self) -> dict[str, dict[str, str]]:
        """Return each act's choice in every dimension, by the act's name."""
        combined = itertools.product(*self.dimensions.values())
        return {name_of(each): dict(zip(self.dimensions, each, strict=True)) for each in combined}

    @property
    def sizes(self) -> list[int]:
        """Return the number of choices in each dimension, `none` included."""
        return [len(choices) for choices in self.dimensions.values()]

    def named(self, act: str) -> str:
        """Return the act's proper name, whatever the order of its parts, or raise if there is no such act."""
        for name in self.acts:
            if set(name.split(",")) == set(act.split(",")):
                return name
        raise unknown("prompt", act, self.acts)

    def behaviours(self, act: str) -> list[Behaviour]:
        """Return the behaviour that the act chooses in each dimension, in the dimensions' order."""
        return [self.dimensions[dimension][choice] for dimension, choice in self.acts[act].items()]

    def prompts(self, act: str) -> dict[str, str]:
        """Return the act's prompt in each dimension, by the dimension's name."""
        return {name: each.prompt for name, each in zip(self.dimensions, self.behaviours(act), strict=True)}

    def called_for(self, mood: str, reply: str = "") -> str:
        """Return the act that has, in each dimension, the behaviour that the reply shows, or else the mood's."""

        def chosen(choices: Mapping[str, Behaviour]) -> str:
            shown = (name for name, each in choices.items() if each.shows_in(reply))
            return next(itertools.chain(shown, (name for name, each in choices.items() if each.mood == mood)), NONE)

        return name_of(tuple(map(chosen, self.dimensions.values())))

    def _faults(self) -> Iterator[str]:
        if not self.dimensions:
            yield "it has no dimension"
        seen = set[str]()
        for dimension, choices in self.dimensions.items():
            if len(choices) < 2:
                yield f"dimensions.{dimension} has no behaviour but {NONE}"
            for name, each in choices.items():
                key = f"dimensions.{dimension}.{name}"
                if not _NAME.fullmatch(name) or name in seen - {NONE}:
                    yield f"{key} needs a name of its own, in lower-case letters, digits and '_'"
                if (name == NONE) == bool(each.prompt or each.openers):
                    yield f"{key} must have {'no' if name == NONE else 'a'} prompt or openers"
                try:
                    re.compile(each.pattern)
                except re.error as error:
                    yield f"{key}.pattern is no regular expression ({error})"
                seen.add(name)


def name_of(choices: tuple[str, ...]) -> str:
    """Return the name of the act with these choices: those that are not `none`, joined by commas, or else `none`."""
    return ",".join(choice for choice in choices if choice != NONE) or NONE


def _choices(dimension: str, table: object) -> dict[str, Behaviour]:
    if not isinstance(table, dict):
        raise ValueError(f"dimensions.{dimension} must hold a table for each behaviour")
    choices = {}
    for name, fields in table.items():
        try:
            choices[name] = msgspec.convert(fields, Behaviour)
        except msgspec.ValidationError as error:
            raise ValueError(f"dimensions.{dimension}.{name}: {error}") from error
    return choices | {NONE: choices.get(NONE, Behaviour())}
