"""What a seller can learn from a bargaining."""

from collections.abc import Iterator

from dialcli.games.bargain.ledger import Ledger
from dialcli.games.game import Finding
from dialcli.tasks.bargain.prices import dollars

_LARGE_STEP = 2
"""Times the buyer's last step."""


def board(ledger: Ledger) -> dict[str, str]:
    shown = {"listed": dollars(ledger.listing.price)}
    if ledger.over:
        return shown | ({"sold for": dollars(ledger.deal)} if ledger.deal else {"result": "no deal"})
    final = "final offer" if ledger.pending and ledger.pending.role == "agent" else "buyer offers"
    return shown | {"you ask": dollars(ledger.ask), final: dollars(ledger.bid) if ledger.bid else "nothing yet"}


def figures(ledger: Ledger) -> dict[str, str]:
    listing, bids = ledger.listing, [step.price for step in ledger.steps if step.role == "agent" and step.price]
    shown = {"Result": dollars(ledger.deal) if ledger.deal else "no deal" if ledger.over else "still open"}
    shown |= {"Of the list price": f"{ledger.deal / listing.price:.0%}"} if ledger.deal else {}
    shown["You came down"] = dollars(max(listing.price - ledger.ask, 0))
    shown["The buyer came up"] = dollars(max(bids[-1] - bids[0], 0)) if bids else "no bid"
    if ledger.over:
        shown |= {"The buyer's target": dollars(listing.target), "The buyer's limit": dollars(listing.most)}
    return shown


def findings(ledger: Ledger) -> Iterator[Finding]:
    ask, bid, raised, moved = ledger.listing.price, None, 0.0, True
    for number, step in enumerate(ledger.steps):
        if step.role == "agent" and step.price:
            raised, moved = (step.price - bid if bid else 0), moved or step.price > (bid or 0)
            bid = step.price
        elif step.role != "agent" and step.price and step.price != ask:
            down, turns = ask - step.price, tuple(range(max(number - 1, 0), number + 1))
            if down > 0:
                yield Finding("Concessions", f"From {dollars(ask)} to {dollars(step.price)}.", turns)
            if down > 0 and (not moved or bid is None):
                yield Finding("Unanswered cuts", "You came down although the buyer had not come up.", turns)
            elif raised and down > _LARGE_STEP * raised:
                yield Finding("Uneven steps", f"You gave {dollars(down)} for the buyer's {dollars(raised)}.", turns)
            ask, moved = step.price, False
    if ledger.over and not ledger.deal and bid:
        last = max(number for number, step in enumerate(ledger.steps) if step.role == "agent" and step.price)
        yield Finding("Offers let go", f"The buyer had offered {dollars(bid)}.", (last, len(ledger.steps) - 1))
