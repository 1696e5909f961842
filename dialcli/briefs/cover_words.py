"""The wording by which the lines of a cover are known."""

import re

from dialcli.briefs.sides import ROLES
from dialcli.documents.document import LOST, Paragraph, in_title_case, unmarked

_NUMBER = r"(?:\d{1,2}:)?(?:[A-Z]{1,4}[- ]?)?\d[\dA-Za-z]*(?:[-\u2010-\u2014][\dA-Za-z]+)*"
_LABEL = r"\b(?:(?<!bar )(?<!ecf )nos?\b\.?|docket(?: number)?|case number)"
DOCKET = re.compile(rf"(?i:{_LABEL}):? ?({_NUMBER})|^(\d\d-\d{{2,5}})(?:-[a-z]{{2}}|\(L\))?$")
# A "v." in small capitals may have lost its letter.
VERSUS = re.compile(
    rf"(?:^|\s)[-\u2013\u2014]*\s?vs?\.[-\u2013\u2014 ]*|^\W*(?i:vs?|versus|against)\W*$|\sVS\. |^{LOST}\.$"
)
ROLE_WORDS = re.compile(rf"\b{ROLES}\b", re.IGNORECASE)
TITLE = re.compile(r"(?i)\b(?:brief|memorandum|petition for (?:a )?(?:writ|rehearing)|opposition|reply|motion)\b")

_COURT = re.compile(
    r"(?i)^(?:in the )?(?:united states )?(?:supreme court|courts? of appeals?|district court)(?: of | for |$)"
    r"|circuit$|^in the$|^on (?:writ|appeal|petition)"
)
_MOTION_TITLE = re.compile(r"(?i)\b(?:motion (?:to|for|in limine)|memorandum (?:of|in)|opposition to)\b")
_COLUMN_GAP = re.compile(r"\t|(?:^|\s)[)\xa7:|](?=\s*$|\s+\D)")
_LONGEST = 240


def cells_of(line: str) -> list[str]:
    """Return a line's text in each column of a cover. A cell may be empty."""
    return [unmarked(cell) for cell in _COLUMN_GAP.split(line)]


def is_prose(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph has more words in small letters than a cover's lines do."""
    return len(re.findall(r"\b[a-z]{3,}\b", paragraph.text)) > max(8, 0.45 * len(paragraph.text.split()))


def belongs_to_cover(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is short and reads like a cover's court, title, docket or party."""
    text = paragraph.plain
    if len(text) > _LONGEST or re.match(r"[IVXA-H]+\. ", text):
        return False
    titled = TITLE.search(text) and (ROLE_WORDS.search(text) or "amic" in text.lower())
    titled = titled or (_MOTION_TITLE.search(text) and in_title_case(text))
    named = VERSUS.search(text) or DOCKET.search(text) or ROLE_WORDS.fullmatch(text.strip(".,"))
    return bool(_COURT.search(text) or titled or named or text.endswith(","))
