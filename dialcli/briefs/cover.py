"""Reads the parties, the docket and the side from a brief's cover."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dialcli.briefs.brief import Side
from dialcli.briefs.casing import Casing
from dialcli.briefs.sides import ROLES, side_named
from dialcli.documents.document import Paragraph, unmarked

_NUMBER = r"(?:\d{1,2}:)?(?:[A-Z]{1,4}[- ]?)?\d[\dA-Za-z]*(?:[-\u2010-\u2014][\dA-Za-z]+)*"
_DOCKET = re.compile(
    rf"(?i:\b(?:(?<!bar )nos?\b\.?|docket(?: number)?|case number)):? ?({_NUMBER})|^(\d\d-\d{{2,5}})(?:-[a-z]{{2}})?$"
)
_VERSUS = re.compile(
    r"(?:^|\s)[-\u2013\u2014 ]*(?:vs?\.|versus(?=\W*$)|(?<!\w )against(?=\W*$)|^vs?$)[-\u2013\u2014 ]*", re.IGNORECASE
)
_ROLES = re.compile(rf"\b{ROLES}\b", re.IGNORECASE)
_TITLE = re.compile(
    r"\b(?:brief|memorandum|petition for (?:a )?(?:writ|rehearing)|opposition|reply|motion)\b", re.IGNORECASE
)
_NOT_A_PARTY = re.compile(
    r"\bcourt\b|\bcircuit\b|\bdivision$|^(?:for the |\w+ern )?district of (?!columbia,)|^in the$|^(?:on )?(?:appeal|writ|petition)\b"
    r"|^on |\bterm\b|^(?:attorneys?|counsel) for|^\W*(?-i:[a-z])?$|oral argument|fictional",
    re.IGNORECASE,
)
_COMPANY_FORM = r"(?:inc|l\.?l\.?[cp]|ltd|co|corp|l\.?p|n\.?a|p\.?c|s\.?a|plc|jr|sr)\b"
_AFTER_FIRST_PARTY = re.compile(rf",? et\.? (?:al|ux)\b|;|,(?! ?{_COMPANY_FORM})| \(| [dfa]/[bk]/a", re.IGNORECASE)
_IN_RE = re.compile(r"(?:in re:?|in the matter of:?|ex parte) (.+)", re.IGNORECASE)
_MOST_LINES = 90


@dataclass(frozen=True)
class Party:
    name: str
    side: Side | None


def belongs_to_cover(paragraph: Paragraph) -> bool:
    text = paragraph.plain
    names_court = re.search(
        r"(?i)supreme court\b(?: of|$)|courts? of appeals?(?: for| of|$)|district court(?: for|$)|circuit$|^in the$",
        text,
    )
    titled = _TITLE.search(text) and (_ROLES.search(text) or "amic" in text.lower())
    named = _VERSUS.search(text) or _DOCKET.search(text) or _ROLES.fullmatch(text.strip(".,"))
    return (
        bool(names_court or titled or named or text.endswith(","))
        and len(text) < 160
        and not re.match(r"[IVXA-H]+\. ", text)
    )


class Cover:
    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        # Prose on the first page cites other cases.
        rows = [line for paragraph in paragraphs if not _is_prose(paragraph) for line in paragraph.lines][:_MOST_LINES]
        cells = [[unmarked(cell) for cell in re.split(r"\t|(?:^|\s)[)\xa7:|](?=\s*$|\s+\D)", row)] for row in rows]
        self._lines = [cell for row in cells for cell in row if cell]
        # A trial court's caption has the docket and the title in a column to its right.
        self._parties = _parties([row[0] for row in cells if row[0]]) or _parties(self._lines)
        self._columns = [[row[-1] for row in cells if len(row) > 1 and row[-1]], self._lines]

    def docket(self) -> str:
        found = next(filter(None, map(_DOCKET.search, self._lines)), None)
        return re.sub(r"[\u2010-\u2014]", "-", found[1] or found[2]) if found else ""

    def caption(self, casing: Casing) -> str:
        if self._parties:
            return " v. ".join(casing.name(party.name) for party in self._parties)
        matter = next(filter(None, map(_IN_RE.match, self._lines)), None)
        return f"In re {casing.name(_first_party(matter[1]))}" if matter else ""

    def side(self) -> Side | None:
        for lines in self._columns:
            for index, line in enumerate(lines):
                if _TITLE.search(line) and not re.match(r"(?i)on |appeal from", line):
                    return self._side_in(_title(lines, index))
        return self._side_of_counsel()

    def _side_in(self, title: str) -> Side | None:
        if re.search(r"(?i)\bamic(?:us|i)\b", title):
            supported = re.search(r"(?i)\b(?:in support of|supporting|urging) (.*)", title)
            title = supported[1] if supported else ""
            if outcome := re.match(r"(?i)(affirmance)|reversal|vacatur", title):
                return "respondent" if outcome[1] else "petitioner"
            return self._side_named_in(title)
        own_part = re.split(r"(?i)\b(?:opposition|response|reply) to\b", title)[0]
        if side := self._side_named_in(own_part) or self._side_of_counsel():
            return side
        if re.search(r"(?i)brief in opposition", title):
            return "respondent"
        return "petitioner" if re.match(r"(?i)petition for", title) else None

    def _side_named_in(self, title: str) -> Side | None:
        # "Defendant's brief" is the petitioner's, if the caption calls the defendant the appellant.
        if roles := _ROLES.search(title):
            role = roles[0].lower().removesuffix("s")
            on_appeal = {
                side_named(found[0])
                for line in self._lines
                for found in _ROLES.finditer(line)
                if re.match(rf"{role}s?\W+appell", found[0].lower())
            }
            return on_appeal.pop() if len(on_appeal) == 1 else side_named(roles[0])
        first, second = ({*_name_words(party.name)} for party in self._parties) if self._parties else (set(), set())
        said = set(_name_words(title))
        scores = [len(said & (first - second)), len(said & (second - first))]
        return self._parties[scores.index(max(scores))].side if scores[0] != scores[1] else None

    def _side_of_counsel(self) -> Side | None:
        named = (re.search(r"(?i)\b(?:attorneys?|counsel) for (?!amic)(.*)|^side: (.*)", line) for line in self._lines)
        sides = {self._side_named_in(found[1] or found[2] or "") for found in named if found} - {None}
        return sides.pop() if len(sides) == 1 else None


def _is_prose(paragraph: Paragraph) -> bool:
    return len(re.findall(r"\b[a-z]{3,}\b", paragraph.text)) > max(8, 0.45 * len(paragraph.text.split()))


def _title(lines: list[str], index: int) -> str:
    """With the lines that it runs over."""
    start = index - 1 if index and re.search(r"(?i)(?:['\u2019]s|s['\u2019]|opening)$", lines[index - 1]) else index
    end = index + 1
    while end < min(len(lines), index + 6) and not re.search(r"(?i)\d{3}|@|counsel|attorney", lines[end]):
        end += 1
    return " ".join(lines[start:end])


def _name_words(text: str) -> list[str]:
    common = {"the", "and", "for", "inc", "llc", "ltd", "corp", "company", "corporation"}
    return [word for word in re.findall(r"\w{3,}", text.lower()) if word not in common]


def _parties(lines: list[str]) -> tuple[Party, ...]:
    for index, line in enumerate(lines):
        if versus := _VERSUS.search(line):
            before, after = line[: versus.start()], line[versus.end() :]
            first = _party(
                [before] if _ROLES.sub("", before).strip(" ,") else [before, *lines[:index][::-1]], upwards=True
            )
            second = _party([after] if after and before else [after, *lines[index + 1 :]], upwards=False)
            if first.name and second.name:
                return Party(first.name, first.side or "petitioner"), Party(second.name, second.side or "respondent")
    return ()


def _party(outwards: list[str], upwards: bool) -> Party:
    """From the lines on one side of the "v.", the nearest first."""
    kept: list[str] = []
    for line in filter(None, outwards[:14]):
        if len(outwards) > 1 and (_NOT_A_PARTY.search(line) or _DOCKET.search(line) or _TITLE.search(line)):
            if kept:
                break
            continue
        kept.append(line)
        if not upwards and _ROLES.search(line):
            break
    text = " ".join(kept[::-1] if upwards else kept)
    text = re.split(r": | [\u2013\u2014|] ", text)[-1 if upwards else 0]
    roles = _ROLES.search(text)
    name = _first_party(text[: roles.start()] if roles else text)
    return Party(
        name if len(name.split()) <= 14 and name[:1].isalnum() and not name.islower() else "",
        side_named(roles[0]) if roles else None,
    )


def _first_party(text: str) -> str:
    name = _AFTER_FIRST_PARTY.split(text)[0].strip(" ,-\u2013\u2014")
    return name if re.search(rf"(?i)\b(?:{_COMPANY_FORM}|\w)\.$", name) else name.rstrip(".")
