"""Tells whether two documents belong to one case."""

import re

from dialcli.briefs.brief import Brief

_NO_NAME = re.compile(
    r"the|of|and|for|et|al|inc|incorporated|llc|llp|lp|ltd|limited|co|company|corp|corporation|plc|jr|sr"
    r"|city|county|town|state|commonwealth|people"
)
_UNITED_STATES = re.compile(r"(?i)(?:the )?(?:united states(?: of america)?|u\.? ?s\.?(?: ?a\.?)?)")
_GOVERNMENT = re.compile(rf"{_UNITED_STATES.pattern}|(?:the )?(?:state|people|commonwealth)(?: of .*)?")


def same_case(a: Brief, b: Brief) -> bool | None:
    """Tell whether two documents are in one case, by docket or else by the parties in either order.

    Return None where the covers do not tell. Different dockets prove nothing, since each court gives its own.
    """
    if _docket(a) and _docket(a) == _docket(b):
        return True
    if not a.caption or not b.caption:
        return None
    ours, theirs = (brief.caption.removeprefix("In re ").split(" v. ", 1) for brief in (a, b))
    if len(ours) != len(theirs):
        # "In re" may name a subject, and no party.
        return None
    if any(all(map(_same_party, ours, order)) for order in (theirs, theirs[::-1])):
        return True
    # On appeal another co-party or a successor in office may be named first, but a government is in countless cases.
    shared = any(
        _same_party(one, other)
        for one in ours
        for other in theirs
        if not _GOVERNMENT.fullmatch(one) and not _GOVERNMENT.fullmatch(other)
    )
    return None if shared else False


def _docket(brief: Brief) -> list[str]:
    """Without the office, the judge's initials or the zeros of "1:30-cv-00012-XYZ"."""
    number = re.sub(r"^\d+:|(?<=\d)(?:-[a-z]+)+$", "", brief.docket.lower())
    return [piece.lstrip("0") for piece in re.findall(r"\d+|[a-z]+", number)]


def _same_party(one: str, other: str) -> bool:
    if _UNITED_STATES.fullmatch(one) or _UNITED_STATES.fullmatch(other):
        return bool(_UNITED_STATES.fullmatch(one) and _UNITED_STATES.fullmatch(other))
    short, long = sorted((_words(one), _words(other)), key=len)
    if not short:
        return bool(_GOVERNMENT.fullmatch(one) and _GOVERNMENT.fullmatch(other)) or one == other
    if len(long) > 2 and short == ["".join(word[0] for word in long)]:
        return True
    return all(any(_abbreviates(word, full) or _abbreviates(full, word) for full in long) for word in short)


def _words(name: str) -> list[str]:
    closed = re.sub(r"\b(\w)\. ?(?=\w\.)", r"\1", name.lower().replace("\u2019", "'"))
    return [word for word in re.findall(r"\w[\w']+\.?", closed) if not _NO_NAME.fullmatch(word.rstrip("."))]


def _abbreviates(short: str, word: str) -> bool:
    """As "Mfg." does "Manufacturing", and "Nat'l" does "National"."""
    if not short.endswith(".") and "'" not in short:
        return short == word.rstrip(".")
    return re.match(".*".join(re.findall(r"\w", short)), word) is not None
