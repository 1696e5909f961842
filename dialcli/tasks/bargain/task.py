"""The task of buying. It has no tables of its own, but it has rules."""

from dialcli.tasks.bargain.game import BargainGame
from dialcli.taskspec.task import Task


class BargainTask(Task, frozen=True, kw_only=True):
    """The agent of this task haggles over a listing, until there is a deal or none."""

    @property
    def game(self) -> BargainGame:
        """Return the rules of bargaining."""
        return BargainGame()
