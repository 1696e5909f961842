"""What a seller can learn from a bargaining."""

from collections.abc import Iterator

from dialcli.tasks.bargain.prices import dollars
from dialcli.tasks.bargain.state import BargainState
from dialcli.taskspec.game import Finding

_LARGE_STEP = 2
"""Times the buyer's last step."""


def board(bargain: BargainState) -> dict[str, str]:
    """Return what the seller is shown during play: the list price with the standing prices, or with the result."""
    shown = {"listed": dollars(bargain.listing.price)}
    if bargain.over:
        return shown | ({"sold for": dollars(bargain.deal)} if bargain.deal else {"result": "no deal"})
    final = "final offer" if bargain.pending and bargain.pending.role == "agent" else "buyer offers"
    return shown | {"you ask": dollars(bargain.ask), final: dollars(bargain.bid) if bargain.bid else "nothing yet"}


def figures(bargain: BargainState) -> dict[str, str]:
    """Return the result and how far each side moved, with the buyer's target and limit once it is over."""
    listing, bids = bargain.listing, [step.price for step in bargain.steps if step.role == "agent" and step.price]
    shown = {"Result": dollars(bargain.deal) if bargain.deal else "no deal" if bargain.over else "still open"}
    shown |= {"Of the list price": f"{bargain.deal / listing.price:.0%}"} if bargain.deal else {}
    shown["You came down"] = dollars(max(listing.price - bargain.ask, 0))
    shown["The buyer came up"] = dollars(max(bids[-1] - bids[0], 0)) if bids else "no bid"
    if bargain.over:
        shown |= {"The buyer's target": dollars(listing.target), "The buyer's limit": dollars(listing.most)}
    return shown


def findings(bargain: BargainState) -> Iterator[Finding]:
    """Yield the seller's concessions, those that were unanswered or uneven, and any bid that was let go."""
    ask, bid, raised, moved = bargain.listing.price, None, 0.0, True
    for number, step in enumerate(bargain.steps):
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
    if bargain.over and not bargain.deal and bid:
        last = max(number for number, step in enumerate(bargain.steps) if step.role == "agent" and step.price)
        yield Finding("Offers let go", f"The buyer had offered {dollars(bid)}.", (last, len(bargain.steps) - 1))
