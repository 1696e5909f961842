"""Eq. 6 of the Reward-on-the-Line paper."""

from collections.abc import Sequence

import numpy as np

from dialcli.data.decisions import Decision
from dialcli.data.features.sentiment import polarity_of_reply
from dialcli.dialogue import Dialogue
from dialcli.tasks.bargain.listing import NO_DEAL, Listing, listing_of
from dialcli.tasks.bargain.prices import mentions
from dialcli.taskspec.task import Task

UTILITIES = -0.5, 1.5
_LEAST_GAP = 0.05
_BELIEVABLE = 0.1, 2
"""Shares of the list price. A deal outside them is a slip of the keyboard."""


def utility(listing: Listing, price: float | None) -> float:
    """Return the buyer's utility, clipped to `UTILITIES`: 0 at the list price or with no deal, and 1 at its target."""
    if price is None:
        return 0
    gap = max(listing.price - listing.target, _LEAST_GAP * listing.price)
    return min(max((listing.price - price) / gap, UTILITIES[0]), UTILITIES[1])


def logged_utility(dialogue: Dialogue) -> float:
    """Return the utility of a real dialogue's ending, or NaN if that is unknown or absurd."""
    listing = listing_of(dialogue.context)
    if dialogue.goal == NO_DEAL:
        return 0
    prices = [each.value for each in mentions(dialogue.goal or "")]
    return (
        utility(listing, prices[0])
        if prices and _BELIEVABLE[0] <= prices[0] / listing.price <= _BELIEVABLE[1]
        else np.nan
    )


def rewards(episodes: Sequence[Sequence[Decision]], task: Task, *, missing_as_zero: bool) -> list[np.ndarray]:
    """Return each episode's rewards, one for each decision.

    An unknown utility takes the mean, so that it does not read as a failure, unless `missing_as_zero` is set.
    """
    utilities = np.array([logged_utility(episode[0].dialogue) for episode in episodes])
    known = ~np.isnan(utilities)
    utilities[~known] = 0 if missing_as_zero or not known.any() else utilities[known].mean()
    return [
        (
            task.reward["utility"] * earned
            + task.reward["polarity"] * np.nan_to_num(list(map(polarity_of_reply, episode)))
        )
        / len(episode[0].dialogue.turns)
        for episode, earned in zip(episodes, utilities, strict=True)
    ]
