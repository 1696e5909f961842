"""The words for each side."""

import re

from dialcli.briefs.brief import Side

ROLE = r"(?:petitioner|respondent|appellant|appellee|plaintiff|defendant|movant|applicant|claimant|intervenor)s?"
ROLES = (
    rf"(?:(?:cross|counter|third.party)[- ]?)?{ROLE}(?:(?:\s*[-\u2013\u2014/]\s*|\s(?:and )?)(?:cross[- ]?)?{ROLE})*"
)

# A party's role on appeal outranks its role at trial.
_RANKED: tuple[tuple[str, Side], ...] = (
    ("petitioner", "petitioner"),
    ("appellee", "respondent"),
    ("appellant", "petitioner"),
    ("respondent", "respondent"),
    ("movant", "petitioner"),
    ("applicant", "petitioner"),
    ("plaintiff", "petitioner"),
    ("claimant", "petitioner"),
    ("defendant", "respondent"),
)
_CROSS = re.compile(rf"(?:cross|counter)[- ]?{ROLE}")


def side_named(word: str) -> Side | None:
    """Return the side that a role such as "Appellees" or "defendant-appellant" is on, or None."""
    roles = re.sub(r"^the\s+|['\u2019]s?$", "", word.strip().lower())
    if not re.fullmatch(ROLES, roles):
        return None
    main_roles = _CROSS.sub("", roles)
    return next((side for role, side in _RANKED if role in main_roles), None)
