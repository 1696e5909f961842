"""Which prices a message stands by, and whether it agrees. In doubt it does neither."""

import re

from dialcli.tasks.bargain.listing import Listing
from dialcli.tasks.bargain.prices import Mention, mentions, rounded


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


AGREEING = _any(
    r"deal|sold|agreed?|accept\w*|ok(?:ay)?|sure|yes|yeah|yep|fine|alright|perfect|great|works?|fair|reasonable",
    r"sounds good|do that|do it|take it|it's yours|it is",
)
"""Words that may sound like an agreement."""
_TAKING = _any(
    r"(?:can|will|could|would|ll) (?:do|take|pay|go|give|sell|let|meet)",
    "how about|what about|you take|offer|stay at|up to",
)
_AN_AGREEMENT = re.compile(
    r"(?:\W*(?:ok(?:ay)?|sure|yes|yeah|yep|fine|alright|all right|perfect|great|awesome|deal|sold|agreed|done|"
    r"you got it|no problem|I accept|let's do it|that(?: will| would|'ll)? works?|"
    r"(?:that |it )?sounds (?:\w+ )?(?:good|great|fair|fine|reasonable)|"
    r"(?:that's|that is|it's|it is) (?:a deal|fine|fair|reasonable|yours)|"
    r"(?:you|we)(?:'ve)? (?:have|got) (?:yourself )?a deal|"
    r"(?:I|we)(?: can| will| could|'ll) (?:do|take|accept) (?:that|it))"
    r"(?: (?:to|for|with) me| then)?\b)+\s*(?:$|[.!,])",
    re.IGNORECASE,
)
_HEDGING = _any(r"but|firm|think|maybe|however|though|if|unless")
_REFUSING = _any(
    r"no|not|never|nah|nope|cannot|cant|wont|dont|\w+n['\u2019]t|too (?:\w+ )?(?:low|high|much|steep|little)"
)
_A_BOUND = _any("than|below|under|above|over|past|beyond")
_ELSEWHERE = _any(r"paid|bought|retails?|originally|new|worth|deposit|fee|extra|gas|shipping|costs?|call|text")
_ASKING = _any(r"need|want|asking|price is|make it|actually")
_CLAUSE_END = re.compile(
    r"[.,](?!\d)|[;!]|(?<=\?)|\b(?:but|so|and|with|or|no way)\b|(?=\b(?:I|how about|what about)\b)", re.I
)
_DOWN_BY = re.compile(r"\b(?:(?:down|drop|lower|reduce)(?: it| the price)?(?: by| another)?|off|discount of) $", re.I)
_OFF = re.compile(r" ?(?:off|less|discount)\b", re.IGNORECASE)
_PERCENT_OFF = re.compile(r"\b(\d{1,2}) ?(?:%|percent) (?:off|less|discount)", re.IGNORECASE)
_MIDDLE = _any(r"split the difference|meet (?:\w+ )?(?:in the middle|half ?way)")
_SMALL = 0.25
"""Of the list price: a smaller sum is most likely that of something else."""


def prices_meant(text: str, listing: Listing, own: float | None, theirs: float | None) -> list[float]:
    """Return the prices that a message stands by, also those given as a discount or as meeting half-way.

    `own` is the speaker's standing price, and `theirs` the other side's.
    """
    start = own or theirs or listing.price
    if found := mentions(text, listing.price, listing.title):
        return [price for each in found if (price := _meant(text, each, listing, start, theirs))]
    if _REFUSING.search(text):
        return []
    if percent := _PERCENT_OFF.search(text):
        return [round(start * (1 - int(percent[1]) / 100), 2)]
    return [rounded((own + theirs) / 2, listing.price)] if own and theirs and _MIDDLE.search(text) else []


def agrees(text: str) -> bool:
    """Tell whether a message begins with a plain agreement, and hedges nowhere."""
    return bool(_AN_AGREEMENT.match(text.replace("\u2019", "'"))) and not _HEDGING.search(text)


def _meant(text: str, mention: Mention, listing: Listing, start: float, theirs: float | None) -> float | None:
    before, after = _CLAUSE_END.split(text[: mention.start])[-1], _CLAUSE_END.split(text[mention.end :])[0]
    clause, price, bounded = before + after, mention.value, bool(_A_BOUND.search(before))
    if _ELSEWHERE.search(clause) or (_REFUSING.search(clause) and not bounded):
        return None
    if (_OFF.match(after) or _DOWN_BY.search(before)) and price < start / 2:
        return start - price
    if price == theirs:
        # The other side's number may well be repeated in disbelief.
        alone = not re.search(r"[\w?]", text[: mention.start] + text[mention.end :])
        return price if alone or (not bounded and (AGREEING.search(text) or _TAKING.search(before))) else None
    plausible = price <= listing.price and (price >= _SMALL * listing.price or _TAKING.search(before))
    return price if plausible or _ASKING.search(before) else None
