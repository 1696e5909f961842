"""A CraigslistBargain chat, from whichever form, as a dialogue in which the buyer is the agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dialcli.dialogue import Dialogue, Role, Turn
from dialcli.files import digest
from dialcli.tasks.bargain.listing import ACCEPT, NO_DEAL, QUIT, REJECT, Listing, deal, offer

MOVES = ("offer", "accept", "reject", "quit")
_ROLES: dict[str, Role] = {"buyer": "agent", "seller": "partner"}
_DEAREST = 1e12


@dataclass(frozen=True)
class Event:
    """An event is one side's message or formal move."""

    side: str
    """`buyer` or `seller`."""
    action: str
    """`message`, or one of `MOVES`."""
    text: str = ""
    price: float | None = None


@dataclass(frozen=True)
class Negotiation:
    """A negotiation holds a chat and its listing, but only what the buyer saw."""

    category: str
    title: str
    description: str
    """Its lines joined by bare commas, as the Hugging Face form has them."""
    price: float | None
    target: float | None
    events: Sequence[Event]
    has_moves: bool = True
    """False where the form left them out, so that the ending is unknown."""


def to_dialogue(chat: Negotiation) -> Dialogue:
    """Return the chat as a dialogue whose goal is its outcome. Raise ValueError with the cause if it is of no use."""
    title, price, target = _tidy(chat.title), _usable(chat.price), _usable(chat.target)
    if not title or not chat.category.strip():
        raise ValueError("the listing has no title or no category")
    if price is None or target is None:
        raise ValueError("the list price or the buyer's target is missing, or is no price")
    messages = [(event.side, text) for event in chat.events if (text := _message(event))]
    if not messages:
        raise ValueError("the dialogue has no message")
    listing = Listing(title, _description(chat.description), price, target)
    turns, goal = _played(chat.events)
    # Only the title names a listing in both forms, and it keeps reposts together too.
    words = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:3])[:20].rstrip("-")
    case = f"{words or 'listing'}-{digest(title.lower())[:4]}"
    return Dialogue(
        id=f"{case}.{digest(price, target, messages)[:6]}",
        turns=turns,
        case=case,
        title=title,
        context=listing.context,
        question=listing.question,
        goal=goal if chat.has_moves else None,
        domain="-".join(chat.category.lower().split()),
    )


def _played(events: Sequence[Event]) -> tuple[tuple[Turn, ...], str | None]:
    turns: list[Turn] = []
    offers: dict[str, float | None] = {}
    goal: str | None = NO_DEAL
    over = False
    for event in _answers_after_offers(events):
        text, other = _message(event), _other(event.side)
        if over:
            # Both sides can click at once. The first ending counts.
            pass
        elif event.action == "offer":
            offers[event.side] = price = _usable(event.price)
            text = offer(price) if price else ""
        elif event.action == "quit":
            text, over = QUIT, True
        elif event.action in ("accept", "reject") and other in offers:
            price, over = offers[other], True
            if price:
                text = ACCEPT if event.action == "accept" else REJECT
            if event.action == "accept":
                goal = deal(price) if price else None
        if text:
            turns.append(Turn(_ROLES[event.side], text, event.side.title()))
    return tuple(turns), goal


def _answers_after_offers(events: Sequence[Event]) -> list[Event]:
    """A few logs have the answer before its offer."""
    ordered = list(events)
    moves = [place for place, event in enumerate(events) if event.action in MOVES]
    if len(moves) == 2 and events[moves[0]].action in ("accept", "reject") and events[moves[1]].action == "offer":
        ordered.insert(moves[1], ordered.pop(moves[0]))
    return ordered


def _other(side: str) -> str:
    return "seller" if side == "buyer" else "buyer"


def _message(event: Event) -> str:
    # Only a formal move may begin with a slash.
    return _tidy(event.text).lstrip("/ ") if event.action == "message" else ""


def _description(joined: str) -> str:
    """A comma that stood for a line's end gets a space, or gives way to the line's own stop."""
    text = re.sub(r"([.!?:;,]) ?,+", r"\1 ", _tidy(joined))
    return _tidy(re.sub(r" ?,(?!(?<=\d,)\d{3}\b)", ", ", text)).strip(", ")


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _usable(price: float | None) -> float | None:
    return round(float(price), 2) if price is not None and 0.01 <= price < _DEAREST else None
