"""A bargaining that is played to its end."""

import re
from dataclasses import replace

from dialcli.dialogue import State
from dialcli.errors import DialError
from dialcli.tasks.bargain import review
from dialcli.tasks.bargain.listing import ACCEPT, QUIT, REJECT, listing_of
from dialcli.tasks.bargain.prices import amount, mentions
from dialcli.tasks.bargain.state import bargain_state
from dialcli.taskspec.game import Finding


class BargainGame:
    """These are the rules of a bargaining, as a person who sells meets them."""

    def is_over(self, state: State) -> bool:
        """Tell whether a side has accepted, rejected or quit."""
        return bargain_state(state).over

    def public(self, context: str) -> str:
        """Return the listing without the buyer's target and limit."""
        return listing_of(context).public

    def context(self, public: str, original: str, limit: str | None) -> str:
        """Return the context of a listing that a person sells, with the buyer's target and limit.

        The target keeps the share of the list price that it had in `original`, if any, and never passes the limit.
        """
        listing, most = listing_of(_priced(public, known=bool(original))), None if limit is None else amount(limit)
        if limit is not None and most is None:
            raise DialError(f"'{limit}' is no price. Write --limit-price as in 1200, '$1,200' or 1.2k.")
        known = listing_of(original) if original else listing
        target = round(known.target / known.price * listing.price, 2)
        return replace(listing, target=min(target, most or target), limit=most).context

    def fault(self, state: State, text: str) -> str | None:
        """Say why the seller cannot make this formal move now, or return None."""
        bargain, command = bargain_state(state), text.strip().lower().partition(" ")[0]
        if command == "/offer" and bargain.read("partner", text).act != "offer":
            return "A final offer is one price and nothing else, as in /offer 120."
        if command.startswith("/") and command not in ("/offer", ACCEPT, REJECT, QUIT):
            return f"There is no move {command}. The moves are /offer PRICE, {ACCEPT}, {REJECT} and {QUIT}."
        if command == ACCEPT and bargain.bid is None:
            return "The buyer has named no price yet. Ask for one, or make an /offer."
        if command == REJECT and not bargain.pending:
            return "The buyer has made no final offer. Name your price, or /quit."
        return None

    def board(self, state: State) -> dict[str, str]:
        """Return the list price with the standing prices, or with the result."""
        return review.board(bargain_state(state))

    def review(self, state: State) -> tuple[dict[str, str], list[Finding]]:
        """Return the figures and findings for the seller's debrief."""
        return review.figures(bargain_state(state)), list(review.findings(bargain_state(state)))


def _priced(public: str, *, known: bool) -> str:
    """A listing that someone typed has one price, perhaps without its sign."""
    found = mentions(public.rpartition("\n\n")[2])
    if len(found) > 1 and not known:
        raise DialError(
            "The item's line names several prices. Keep the one that you ask, and put the rest in its description."
        )
    return public if found else re.sub(r"\d[\d,.]*k?$", r"$\g<0>", public.strip())
