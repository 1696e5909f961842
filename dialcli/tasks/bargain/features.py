"""What a ranker sees of a bargaining. Prices are shares of the list price, so they carry over to any listing."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from dialcli.data.choice_batches import ChoiceBatch
from dialcli.data.features.base import Inputs
from dialcli.data.features.embeddings import Vectors
from dialcli.dialogue import Dialogue
from dialcli.tasks.bargain.listing import listing_of
from dialcli.tasks.bargain.parsing import AGREEING
from dialcli.tasks.bargain.rewards import utility
from dialcli.tasks.bargain.state import ACTS, BargainMove, BargainState, bargain_state
from dialcli.tasks.bargain.templates import templated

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
    """These features describe the prices, the acts and the wording of a bargaining. Nothing in them is fitted."""

    def texts(self, batch: ChoiceBatch) -> Iterable[str]:
        """Return the texts to embed, with the turns' prices taken out: a phrase is encoded once, whatever it bids."""
        listing = listing_of(batch.context)
        recent = (text for window in batch.windows for text in window.turns[:3])
        return [listing.public, *(templated(text, listing) for text in (*recent, *batch.candidates))]

    def compute(self, batch: ChoiceBatch, vectors: Vectors) -> Inputs:
        """Return where each bargaining stands, how each candidate is worded, and the move that it would make there."""
        listing, bargains = listing_of(batch.context), list(map(bargain_state, batch.states))
        recent = [vectors.of(templated(window.turns[age], listing) for window in batch.windows) for age in range(3)]
        candidates = vectors.of(templated(text, listing) for text in batch.candidates)
        states = [
            [*_standing(bargain), *_wording(window.last)]
            for bargain, window in zip(bargains, batch.windows, strict=True)
        ]
        actions = np.column_stack([list(map(_wording, batch.candidates)), candidates @ vectors.of([listing.public])[0]])
        moves = np.array(
            [
                [_move(bargain, bargain.read("agent", batch.candidates[at])) for at in pool]
                for bargain, pool in zip(bargains, batch.pools, strict=True)
            ]
        )
        relations = np.concatenate(
            [moves, np.stack([batch.paired(turn, candidates) for turn in recent], axis=-1)], axis=-1
        )
        return Inputs(
            np.array(states, np.float16), actions.astype(np.float16), relations.astype(np.float16), batch.pools
        )

    def without(self, dialogue: Dialogue) -> "PriceFeatures":
        """Return the same features, since nothing is fitted."""
        return self

    def arrays(self) -> dict[str, np.ndarray]:
        """Return one placeholder array, since a run that saves none is loaded with `EmbeddingFeatures`."""
        return {"prices": np.ones(1)}


def _standing(bargain: BargainState) -> list[float]:
    listing, last = bargain.listing, bargain.steps[-1] if bargain.steps else BargainMove("other", "talk")
    asks = [
        listing.price,
        listing.price,
        *(step.price for step in bargain.steps if step.role != "agent" and step.price),
    ]
    return [
        *(last.act == act for act in ACTS[:5]),
        last.role == "agent",
        not bargain.steps,
        np.log1p(len(bargain.steps)),
        *(min(bargain.count("agent", act), 4) for act in ACTS[:3]),
        *(min(bargain.count("partner", act), 4) for act in ACTS[1:3]),
        bargain.bid is None,
        bargain.answered,
        bargain.conceded,
        *(_share(bargain, price) for price in (listing.target, bargain.ask, bargain.bid or listing.target)),
        _share(bargain, bargain.ask) - _share(bargain, bargain.bid or bargain.ask),
        _share(bargain, asks[-2]) - _share(bargain, asks[-1]),
        utility(listing, bargain.ask),
        utility(listing, bargain.bid),
    ]


def _move(bargain: BargainState, step: BargainMove) -> list[float]:
    listing, priced = bargain.listing, step.price is not None
    price, ask = (_share(bargain, each) for each in (step.price or 0, bargain.ask))
    bid = _share(bargain, bargain.bid) if bargain.bid else None
    conceded = np.clip((price - bid) / max(ask - bid, 0.01), -0.5, 1.5) if bid else 0
    beyond = price - _share(bargain, listing.target)
    figures = [utility(listing, step.price), ask - price, beyond, abs(beyond), price - (bid or price), conceded]
    if not priced:
        figures = [0.0] * len(figures)
    return [*(step.act == act for act in ACTS), *figures, step.price == bargain.ask]


def _share(bargain: BargainState, price: float) -> float:
    return min(price / bargain.listing.price, _MOST_SHARE)


@lru_cache(maxsize=4096)
def _wording(text: str) -> tuple[float, ...]:
    return np.log1p(len(text.split())), *(bool(cue.search(text)) for cue in _CUES)
