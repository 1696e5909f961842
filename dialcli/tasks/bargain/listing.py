"""A listing, what the buyer wants of it, and how the bargaining ended."""

import re
from dataclasses import dataclass
from functools import lru_cache

from dialcli.errors import DialError
from dialcli.tasks.bargain.prices import amount, dollars, mentions

ACCEPT, REJECT, QUIT = "/accept", "/reject", "/quit"
NO_DEAL = "No deal."
USUAL_TARGET = 0.75
"""Of the list price, where a context names no target."""
_WISHES = re.compile(r"\AThe buyer aims at (\$[\d,.]*\d)(?:, and pays at most (\$[\d,.]*\d))?\.\n\n")


@dataclass(frozen=True)
class Listing:
    """A listing describes an item for sale, with the buyer's private target and limit."""

    title: str
    description: str
    price: float
    target: float
    limit: float | None = None

    @property
    def question(self) -> str:
        """Return the title with the list price, which is the last line of the context."""
        return f"{self.title}, listed at {dollars(self.price)}"

    @property
    def public(self) -> str:
        """Return what the seller knows too: the description, the title and the list price."""
        return "\n\n".join(filter(None, [self.description, self.question]))

    @property
    def context(self) -> str:
        """Return the listing as a dialogue's context, with the buyer's target and limit first."""
        limit = f", and pays at most {dollars(self.limit)}" if self.limit else ""
        return f"The buyer aims at {dollars(self.target)}{limit}.\n\n{self.public}"

    @property
    def most(self) -> float:
        """Return the most that the buyer may pay: its limit, and never more than the list price."""
        return min(self.limit or self.price, self.price)


@lru_cache(maxsize=4096)
def listing_of(context: str) -> Listing:
    """Parse a context, which ends with the title and the list price, after a blank line."""
    wishes = _WISHES.match(context)
    description, _, last = context[wishes.end() if wishes else 0 :].strip().rpartition("\n\n")
    if not (prices := mentions(last)):
        raise DialError('A listing must end with its price, as in "Oak table, $120".')
    title, price = re.sub(r"[\s,:-]*(?:\b(?:listed at|for|at)\s*)?$", "", last[: prices[-1].start]), prices[-1].value
    target, limit = (amount(each or "") for each in wishes.groups()) if wishes else (None, None)
    title = f"{title} {last[prices[-1].end :].strip(' .,')}".strip()
    return Listing(title, description, price, target or round(USUAL_TARGET * price, 2), limit)


def offer(price: float) -> str:
    """Return the formal move that makes a final offer at this price."""
    return f"/offer {dollars(price)}"


def deal(price: float) -> str:
    """Return the goal of a dialogue that ended in a deal at this price. One whose ending is unknown has no goal."""
    return f"A deal at {dollars(price)}."
