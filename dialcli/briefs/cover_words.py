"""The wording by which the lines of a cover are known."""

import re

from dialcli.briefs.sides import ROLES
from dialcli.documents.document import Paragraph

_NUMBER = r"(?:\d{1,2}:)?(?:[A-Z]{1,4}[- ]?)?\d[\dA-Za-z]*(?:[-\u2010-\u2014][\dA-Za-z]+)*"
_LABEL = r"\b(?:(?<!bar )(?<!ecf )nos?\b\.?|docket(?: number)?|case number)"
DOCKET = re.compile(rf"(?i:{_LABEL}):? ?({_NUMBER})|^(\d\d-\d{{2,5}})(?:-[a-z]{{2}}|\(L\))?$")
VERSUS = re.compile(r"(?:^|\s)[-\u2013\u2014]*\s?vs?\.[-\u2013\u2014 ]*|^\W*(?i:vs?|versus|against)\W*$|\sVS\. ")
ROLE_WORDS = re.compile(rf"\b{ROLES}\b", re.IGNORECASE)
TITLE = re.compile(r"(?i)\b(?:brief|memorandum|petition for (?:a )?(?:writ|rehearing)|opposition|reply|motion)\b")

_COURT = re.compile(
    r"(?i)^(?:in the )?(?:united states )?(?:supreme court|courts? of appeals?|district court)(?: of | for |$)"
    r"|circuit$|^in the$|^on (?:writ|appeal|petition)"
)
_LONGEST = 160


def belongs_to_cover(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is short and reads like a cover's court, title, docket or party."""
    text = paragraph.plain
    if len(text) > _LONGEST or re.match(r"[IVXA-H]+\. ", text):
        return False
    titled = TITLE.search(text) and (ROLE_WORDS.search(text) or "amic" in text.lower())
    named = VERSUS.search(text) or DOCKET.search(text) or ROLE_WORDS.fullmatch(text.strip(".,"))
    return bool(_COURT.search(text) or titled or named or text.endswith(","))
