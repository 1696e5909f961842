"""Where a bargaining stands, read from its text alone."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Literal

from dialcli.dialogue import Role, State
from dialcli.tasks.bargain.listing import ACCEPT, QUIT, REJECT, Listing, listing_of
from dialcli.tasks.bargain.prices import Mention, amount, mentions

Act = Literal["talk", "propose", "insist", "agree", "offer", "accept", "reject", "quit"]
ACTS: tuple[Act, ...] = ("talk", "propose", "insist", "agree", "offer", "accept", "reject", "quit")
AGREEING = re.compile(
    r"\b(?:deal|sold|agreed?|accept\w*|ok(?:ay)?|sure|yes|yeah|yep|fine|alright|perfect|great|works?|fair|reasonable|"
    r"sounds good|do that|do it|take it|it's yours)\b",
    re.IGNORECASE,
)
_REFUSING = re.compile(
    r"\b(?:no|not|never|cannot|cant|wont|dont|too (?:\w+ )?(?:low|high|much|steep|little))\b|n['\u2019]t\b", re.I
)
_A_BOUND = re.compile(r"\b(?:than|below|under|above|over|past|beyond|lowest|highest)\b", re.IGNORECASE)
_ELSEWHERE = re.compile(r"\b(?:paid|bought|retails?|originally|brand new|worth|deposit|fee|extra|gas|shipping)\b", re.I)
_CLAUSE_END = re.compile(r"[.,](?!\d)|[;!?]|\b(?:but|so|how about|what about)\b", re.IGNORECASE)
_OFF = re.compile(r" ?(?:off|less|discount)\b", re.IGNORECASE)
_FEW_WORDS = 12
_SMALL = 0.15
_FORMAL: dict[str, Act] = {ACCEPT: "accept", REJECT: "reject", QUIT: "quit"}


@dataclass(frozen=True)
class Step:
    role: Role
    act: Act
    price: float | None = None


@dataclass(frozen=True)
class Ledger:
    listing: Listing
    ask: float
    bid: float | None = None
    steps: tuple[Step, ...] = ()

    @property
    def pending(self) -> Step | None:
        """A final offer that awaits its answer."""
        return self.steps[-1] if self.steps and self.steps[-1].act == "offer" else None

    @property
    def over(self) -> bool:
        return bool(self.steps) and self.steps[-1].act in _FORMAL.values()

    @property
    def deal(self) -> float | None:
        return self.steps[-1].price if self.over and self.steps[-1].act == "accept" else None

    @property
    def answered(self) -> bool:
        """Whether the seller has named a price since the buyer last did."""
        return next((step.role != "agent" for step in reversed(self.steps) if step.price), True)

    def count(self, role: Role, *acts: Act) -> int:
        return sum(step.role == role and step.act in acts for step in self.steps)

    def after(self, role: Role, text: str) -> "Ledger":
        if self.over:
            return self
        step = self.read(role, text)
        moved = replace(self, steps=(*self.steps, step))
        if step.price is None:
            return moved
        return replace(moved, bid=step.price) if role == "agent" else replace(moved, ask=step.price)

    def read(self, role: Role, text: str) -> Step:
        return _read(self, role, text)


def ledger_of(state: State) -> Ledger:
    listing = listing_of(state.context)
    return reduce(
        lambda so_far, turn: so_far.after(turn.role, turn.text), state.history, Ledger(listing, listing.price)
    )


@lru_cache(maxsize=4096)
def _read(ledger: Ledger, role: Role, text: str) -> Step:
    command, _, rest = text.strip().lower().partition(" ")
    if command == "/offer" and (price := amount(rest)):
        return Step(role, "offer", price)
    if command == ACCEPT:
        offered = ledger.pending if ledger.pending and ledger.pending.role != role else None
        return Step(role, "accept", offered.price) if offered else Step(role, "talk")
    if command in _FORMAL:
        return Step(role, _FORMAL[command])
    own, theirs = (ledger.bid, ledger.ask) if role == "agent" else (ledger.ask, ledger.bid)
    found = mentions(text, ledger.listing.price, ledger.listing.title)
    meant = [price for each in found if (price := _meant(text, each, own or ledger.ask))]
    # In a longer message, a small sum is most likely that of something else.
    meant = [price for price in meant if price > _SMALL * ledger.listing.price or len(text.split()) <= _FEW_WORDS]
    new = [price for price in meant if price not in (own, theirs)]
    if new := [price for price in new if (ledger.bid or 0) < price < ledger.ask] or new:
        return Step(role, "propose", new[-1])
    if meant:
        return Step(role, "agree" if meant[-1] == theirs else "insist", meant[-1])
    just_named = bool(ledger.steps) and ledger.steps[-1].role != role and ledger.steps[-1].price is not None
    bare = not found and len(text.split()) <= _FEW_WORDS and "?" not in text and " but " not in text
    if just_named and bare and AGREEING.search(text) and not _REFUSING.search(text):
        return Step(role, "agree", theirs)
    return Step(role, "talk")


def _meant(text: str, mention: Mention, own: float) -> float | None:
    """The price that the speaker stands by, if this mention is one."""
    before, after = _CLAUSE_END.split(text[: mention.start])[-1], _CLAUSE_END.split(text[mention.end :])[0]
    if _ELSEWHERE.search(before + after) or (_REFUSING.search(before + after) and not _A_BOUND.search(before)):
        return None
    return max(own - mention.value, 0) if _OFF.match(after) else mention.value
