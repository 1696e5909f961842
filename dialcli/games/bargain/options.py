"""The buyer's legal moves. Whatever picks among them, it cannot pass its limit or bid against itself."""

import random
from dataclasses import dataclass

import numpy as np

from dialcli.dialogue import State
from dialcli.games.bargain.ledger import Ledger, Step, ledger_of
from dialcli.games.bargain.phrasebook import SLOT, Phrasebook, purpose
from dialcli.tasks.bargain.listing import offer
from dialcli.tasks.bargain.prices import dollars, rounded

_OPENING_SHARES = np.arange(0.4, 1, 0.05)
_SHARES_OF_THE_GAP = 0.1, 0.2, 0.35, 0.5, 0.65, 0.8
_MOST_TALK = 2
_MOST_REPEATS = 2
_MOST_OFFERS = 2
_OPENING_ROOM = 0.95
"""Of the limit: a buyer who opens at it has nothing left to give."""


def legal_steps(ledger: Ledger) -> list[Step]:
    listing, ask, bid = ledger.listing, ledger.ask, ledger.bid
    affordable = ask <= listing.most
    if ledger.pending and ledger.pending.role != "agent":
        # An offer at the buyer's own price is no longer in question.
        refusal = [Step("agent", "reject")] if bid is None or ask > bid or not affordable else []
        return [*[Step("agent", "accept", ask)] * affordable, *refusal]
    if bid is not None and ask <= bid and affordable:
        return [Step("agent", "offer", ask)]
    steps = [Step("agent", "quit")] if bid is not None or ledger.count("agent", "talk") >= _MOST_TALK else []
    if bid is None or ledger.conceded:
        steps += [Step("agent", "propose", price) for price in _bids(ledger)]
    if ledger.answered and affordable and ask <= ledger.lowest_ask:
        steps += [Step("agent", "agree", ask), Step("agent", "offer", ask)]
    if bid is not None and bid <= listing.most:
        repeats = sum(step.role == "agent" and step.price == bid for step in ledger.steps) - 1
        steps += [Step("agent", "insist", bid)] * (repeats < _MOST_REPEATS)
        # An offer ends the bargaining either way, so it is no way to open a price that the seller has not taken.
        steps += [Step("agent", "offer", bid)] * (_MOST_REPEATS <= repeats < _MOST_REPEATS + _MOST_OFFERS)
    if ledger.count("agent", "talk") < _MOST_TALK + (bid is not None) and (bid is None or not ledger.answered):
        steps.append(Step("agent", "talk"))
    return steps or [Step("agent", "quit")]


def _bids(ledger: Ledger) -> list[float]:
    listing, ask, bid = ledger.listing, ledger.ask, ledger.bid
    if bid is None:
        wanted = np.minimum([listing.target, *listing.price * _OPENING_SHARES], _OPENING_ROOM * listing.most)
    else:
        wanted = bid + np.array(_SHARES_OF_THE_GAP) * (ask - bid)
    prices = {min(rounded(price, listing.price), listing.most) for price in wanted}
    return [price for price in sorted(prices) if (bid or 0) < price < min(ask, ledger.lowest_ask)]


@dataclass(frozen=True)
class BuyerOptions:
    phrasebook: Phrasebook

    def __call__(self, state: State, chance: random.Random) -> dict[str, str]:
        ledger = ledger_of(state)
        return {text: step.act for step, text in self.worded(state, ledger, legal_steps(ledger), chance).items()}

    def worded(self, state: State, ledger: Ledger, steps: list[Step], chance: random.Random) -> dict[Step, str]:
        """Steps of one purpose share their words, so that a choice among them is one of price."""
        phrases: dict[str, list[str]] = {}
        worded = {}
        for step in steps:
            if step.act in ("offer", "accept", "reject", "quit"):
                worded[step] = offer(step.price) if step.act == "offer" and step.price else f"/{step.act}"
                continue
            if (name := purpose(ledger, step)) not in phrases:
                phrases[name] = self.phrasebook.fitting(name, state, ledger.listing, chance)
            texts = (phrase.replace(SLOT, dollars(step.price or 0)) for phrase in phrases[name])
            # The words must read back as the very move.
            if text := next((text for text in texts if ledger.read("agent", text) == step), None):
                worded[step] = text
        return worded
