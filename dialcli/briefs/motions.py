"""Tells a motion from its opposition. Whoever moves counts as the petitioner."""

import re
from collections.abc import Iterable

from dialcli.briefs.brief import Side

_KIND = re.compile(
    r"(?i)\b(?:(?P<against>opposition|opposing|response|objections?|resistance|answering|sur-?reply)|reply(?! in opp)"
    r"|(?:cross[- ]?)?motions?)\b"
)
_MOTION = re.compile(r"(?i)\b(cross[- ]?)?motions?\b")
_RELIEF = r"(?:motion|injunction|injunctive relief|summary judgment)"
# "Should be dismissed" tells nothing, since an opposition reports that the motion says so.
_GRANT = re.compile(
    rf"(?i)\b{_RELIEF}\b[^.]{{0,80}}\b(?:should|must) be granted|\bcourt (?:should|must) (?:grant|dismiss)\b"
)
_DENY = re.compile(
    rf"\b{_RELIEF}\b[^.]{{0,80}}\b(?:should|must) (?:\w+ )?be denied|\b(?:should|must) deny\b"
    r"|\bshould not be dismissed",
    re.IGNORECASE,
)
_APPEAL = re.compile(r"(?i)\b(?:appell(?:ant|ee)|petitioner|court below|be (?:reversed|affirmed|vacated))")


def side_on_motion(title: str) -> Side | None:
    """Return the side of a paper with this title, or None if the title names no motion."""
    motion, kind = _MOTION.search(title), _KIND.search(title)
    if not motion or not kind:
        return None
    # Whoever brings a cross-motion opposes the first motion.
    return "respondent" if bool(kind["against"]) != bool(motion[1]) else "petitioner"


def side_without_cover(file_name: str, prose: Iterable[str]) -> Side | None:
    """Return the side of a trial paper that has no title, by its file's name or else by the ruling that it asks for."""
    text = " ".join(prose)
    if len(_APPEAL.findall(text)) > len(_MOTION.findall(text)):
        return None
    name = re.sub(r"[\W_\d]+", " ", file_name)
    if side := side_on_motion(re.sub(r"(?i)\bopp(?:n|osition)?\b", "opposition to motion", name)):
        return side
    if not _MOTION.search(text):
        return None
    grant, deny = len(_GRANT.findall(text)), len(_DENY.findall(text))
    return "petitioner" if grant and not deny else "respondent" if deny > grant else None
