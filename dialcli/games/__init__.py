"""What a task needs in code: its rewards, features and candidates, and any rules of play. A task names its game."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from dialcli.errors import unknown

if TYPE_CHECKING:
    from dialcli.games.game import Game, Match
    from dialcli.tasks import Task

GAMES = {"inquiry": "inquiry:Inquiry", "bargain": "bargain.learning:Bargaining"}
MATCHES = {"bargain": "bargain.match:Haggle"}
"""The games that are played to an end, and scored. Apart, so that asking loads no model."""


def game_of(task: "Task") -> "Game":
    if task.game not in GAMES:
        raise unknown("game", task.game, GAMES)
    return _named(GAMES[task.game])(task)


def match_of(task: "Task") -> "Match | None":
    return _named(MATCHES[task.game])(task) if task.game in MATCHES else None


@cache
def _named(place: str) -> type:
    module, name = place.split(":")
    return getattr(import_module(f"{__name__}.{module}"), name)
