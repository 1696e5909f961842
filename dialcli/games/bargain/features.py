"""What a ranker sees of a bargaining. Prices are shares of the list price, so they carry over to any listing."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from dialcli.dialogue import Dialogue
from dialcli.experience.embeddings import Vectors
from dialcli.experience.features import Inputs
from dialcli.experience.scenes import Scene
from dialcli.games.bargain.ledger import ACTS, Ledger, Step, ledger_of
from dialcli.games.bargain.meaning import AGREEING
from dialcli.games.bargain.phrasebook import templated
from dialcli.games.bargain.rewards import utility
from dialcli.tasks.bargain.listing import listing_of

_CUES = [
    AGREEING,
    *(
        re.compile(pattern, re.IGNORECASE)
        for pattern in (
            r"\?",
            r"^\W*(?:hi|hello|hey|good \w+)\b",
            r"\b(?:interested|available|saw your|your ad)\b",
            r"\bthank",
            r"\b(?:no|not|cannot|sorry)\b|n't",
            r"\b(?:final|lowest|firm|best I|highest|last)\b",
            r"\b(?:pick|deliver|come|cash|today)",
            r"\b(?:condition|old|long|damage|scratch|issues?|why)",
            r"\b(?:how about|what about|would you|willing)\b",
        )
    ),
]
_MOST_SHARE = 1.5


class PriceFeatures:
    """Nothing in them is fitted."""

    def texts(self, scene: Scene) -> Iterable[str]:
        """With the prices taken out: a phrase is encoded once, whatever it bids."""
        listing = listing_of(scene.context)
        recent = (text for window in scene.windows for text in window.turns[:3])
        return [listing.public, *(templated(text, listing) for text in (*recent, *scene.candidates))]

    def compute(self, scene: Scene, vectors: Vectors) -> Inputs:
        listing, ledgers = listing_of(scene.context), list(map(ledger_of, scene.states))
        recent = [vectors.of(templated(window.turns[age], listing) for window in scene.windows) for age in range(3)]
        candidates = vectors.of(templated(text, listing) for text in scene.candidates)
        states = [
            [*_standing(ledger), *_wording(window.last)] for ledger, window in zip(ledgers, scene.windows, strict=True)
        ]
        actions = np.column_stack([list(map(_wording, scene.candidates)), candidates @ vectors.of([listing.public])[0]])
        moves = np.array(
            [
                [_move(ledger, ledger.read("agent", scene.candidates[at])) for at in pool]
                for ledger, pool in zip(ledgers, scene.pools, strict=True)
            ]
        )
        relations = np.concatenate(
            [moves, np.stack([scene.paired(turn, candidates) for turn in recent], axis=-1)], axis=-1
        )
        return Inputs(
            np.array(states, np.float16), actions.astype(np.float16), relations.astype(np.float16), scene.pools
        )

    def without(self, dialogue: Dialogue) -> "PriceFeatures":
        return self

    def arrays(self) -> dict[str, np.ndarray]:
        return {"prices": np.ones(1)}


def _standing(ledger: Ledger) -> list[float]:
    listing, last = ledger.listing, ledger.steps[-1] if ledger.steps else Step("other", "talk")
    asks = [listing.price, listing.price, *(step.price for step in ledger.steps if step.role != "agent" and step.price)]
    return [
        *(last.act == act for act in ACTS[:5]),
        last.role == "agent",
        not ledger.steps,
        np.log1p(len(ledger.steps)),
        *(min(ledger.count("agent", act), 4) for act in ACTS[:3]),
        *(min(ledger.count("partner", act), 4) for act in ACTS[1:3]),
        ledger.bid is None,
        ledger.answered,
        ledger.conceded,
        *(_share(ledger, price) for price in (listing.target, ledger.ask, ledger.bid or listing.target)),
        _share(ledger, ledger.ask) - _share(ledger, ledger.bid or ledger.ask),
        _share(ledger, asks[-2]) - _share(ledger, asks[-1]),
        utility(listing, ledger.ask),
        utility(listing, ledger.bid),
    ]


def _move(ledger: Ledger, step: Step) -> list[float]:
    listing, priced = ledger.listing, step.price is not None
    price, ask = (_share(ledger, each) for each in (step.price or 0, ledger.ask))
    bid = _share(ledger, ledger.bid) if ledger.bid else None
    conceded = np.clip((price - bid) / max(ask - bid, 0.01), -0.5, 1.5) if bid else 0
    beyond = price - _share(ledger, listing.target)
    figures = [utility(listing, step.price), ask - price, beyond, abs(beyond), price - (bid or price), conceded]
    return [*(step.act == act for act in ACTS), *(priced * figure for figure in figures), step.price == ledger.ask]


def _share(ledger: Ledger, price: float) -> float:
    return min(price / ledger.listing.price, _MOST_SHARE)


@lru_cache(maxsize=4096)
def _wording(text: str) -> tuple[float, ...]:
    return np.log1p(len(text.split())), *(bool(cue.search(text)) for cue in _CUES)
