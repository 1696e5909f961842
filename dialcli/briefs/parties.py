"""Finds the first party on each side of a caption's "v."."""

import re
from dataclasses import dataclass

from dialcli.briefs.brief import Side
from dialcli.briefs.cover_words import DOCKET, ROLE_WORDS, TITLE, VERSUS
from dialcli.briefs.sides import side_named

_NOT_A_PARTY = re.compile(
    r"\bcourt\b|\bcircuit$|\bdivision$|^(?:for the |\w+ern )?district of (?!columbia,)|^in the$|^on |\bterm,? \d"
    r"|^(?:appeal|writ|petition)\b|^(?:attorneys?|counsel) for|oral argument|\bdistrict$|^syllabus$|\ufffd"
    r"|^[\W_]*(?-i:[a-z])?$",
    re.IGNORECASE,
)
_COMPANY_FORM = r"(?:inc|l\.? ?l\.? ?[cp]|ltd|co|corp|l\.? ?p|n\.? ?a|p\.? ?c|s\.? ?a|plc|jr|sr)\b"
_AFTER_FIRST_PARTY = re.compile(rf",? et\.? (?:al|ux)\b|;|,(?! ?{_COMPANY_FORM})| \(| [dfa]/[bk]/a", re.IGNORECASE)
_SMALL_WORD = re.compile(r"(?<![\w'\u2019-])(?!(?:of|the|and|for|on|in|ex|rel|de|la|van|von|re)\b)[a-z]{2,}")
_MOST_LINES, _MOST_WORDS = 20, 14


@dataclass(frozen=True)
class Party:
    """A party is the first name on one side of a caption, with the side that it is on."""

    name: str
    side: Side


def parties_in(lines: list[str]) -> tuple[Party, ...]:
    """Return the two parties around the first "v." that has a name on each side, or none."""
    for index, line in enumerate(lines):
        if not (versus := VERSUS.search(line)):
            continue
        before, after = line[: versus.start()], line[versus.end() :]
        above = (
            [before]
            if ROLE_WORDS.sub("", before).strip(" ,") and after
            else _block([before, *lines[:index][::-1]])[::-1]
        )
        below = [after] if after and len(above) == 1 and before else _block([after, *lines[index + 1 :]])
        # A title may share the line: "Brief for Appellee: Marlow v. Veridia".
        first = _party(
            re.split(r": | [\u2013\u2014|] | in (?=[A-Z])", " ".join(above))[-1 if before else 0], "petitioner"
        )
        second = _party(re.split(r": | [\u2013\u2014|-] ", " ".join(below))[0], "respondent")
        if first and second:
            return first, second
    return ()


def first_name_in(text: str) -> str:
    """Return the first party's name in a list, without "et al." or a description, but with a form such as "Inc."."""
    name = _AFTER_FIRST_PARTY.split(text)[0].strip(" ,-\u2013\u2014")
    return name if re.search(rf"(?i)\b(?:{_COMPANY_FORM}|\w)\.$", name) else name.rstrip(".")


def _block(outwards: list[str]) -> list[str]:
    """The lines that name parties, from those on one side of the "v.", the nearest first."""
    kept: list[str] = []
    for line in filter(None, outwards[:_MOST_LINES]):
        if not (_NOT_A_PARTY.search(line) or DOCKET.search(line) or TITLE.search(line)):
            kept.append(line)
        elif ROLE_WORDS.sub("", " ".join(kept)).strip(" ,."):
            break
    return kept


def _party(text: str, usual_side: Side) -> Party | None:
    roles = ROLE_WORDS.search(text)
    name = first_name_in(text[: roles.start()] if roles else text)
    if not name[:1].isalnum() or len(name.split()) > _MOST_WORDS or _SMALL_WORD.search(name):
        return None
    return Party(name, (side_named(roles[0]) if roles else None) or usual_side)
