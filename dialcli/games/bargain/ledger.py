"""Where a bargaining stands, read from its text alone."""

from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Literal, get_args

from dialcli.dialogue import Role, State
from dialcli.games.bargain.meaning import agrees, prices_meant
from dialcli.tasks.bargain.listing import ACCEPT, QUIT, REJECT, Listing, listing_of
from dialcli.tasks.bargain.prices import amount

Act = Literal["talk", "propose", "insist", "agree", "offer", "accept", "reject", "quit"]
ACTS: tuple[Act, ...] = get_args(Act)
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

    @property
    def lowest_ask(self) -> float:
        return min([self.listing.price, *(step.price for step in self.steps if step.role != "agent" and step.price)])

    @property
    def conceded(self) -> bool:
        """Whether the seller has come down since the buyer first named the bid that stands."""
        since = next((at for at, step in enumerate(self.steps) if step.role == "agent" and step.price == self.bid), 0)
        return self.answered and self.ask < replace(self, steps=self.steps[:since]).lowest_ask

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
    if command == ACCEPT and role != "agent" and ledger.bid:
        return Step(role, "accept", ledger.bid)
    if command == ACCEPT:
        offered = ledger.pending if ledger.pending and ledger.pending.role != role else None
        return Step(role, "accept", offered.price) if offered else Step(role, "talk")
    if command in _FORMAL:
        return Step(role, _FORMAL[command])
    own, theirs = (ledger.bid, ledger.ask) if role == "agent" else (ledger.ask, ledger.bid)
    meant = prices_meant(text, ledger.listing, own, theirs)
    new = [price for price in meant if price not in (own, theirs)]
    if new := [price for price in new if (ledger.bid or 0) < price < ledger.ask] or new:
        return Step(role, "propose", new[-1])
    if meant:
        return Step(role, "agree" if meant[-1] == theirs else "insist", meant[-1])
    just_named = bool(ledger.steps) and ledger.steps[-1].role != role and ledger.steps[-1].price is not None
    return Step(role, "agree", theirs) if just_named and agrees(text) else Step(role, "talk")
