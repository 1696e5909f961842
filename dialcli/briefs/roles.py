"""Guesses from its first pages what kind of document a file is."""

import re
from collections.abc import Iterator, Sequence

from dialcli.briefs.brief import DocumentRole
from dialcli.briefs.cover_words import TITLE, cells_of, is_prose
from dialcli.briefs.opinions import is_signed_by_a_judge
from dialcli.briefs.titles import role_of
from dialcli.documents.document import Paragraph, in_title_case

_WHOSE = r"(?:[\w.\- ]{1,40}(?:['\u2019]s|s['\u2019]) )?"
_RECORD = re.compile(
    rf"(?i){_WHOSE}(?:(?:first|second|third|fourth|amended|verified|consolidated|class action|original|joint|official"
    r"|supplemental|special|deferred|trial|hearing|videotaped|oral|superseding|expert|reply) )*"
    r"(?:(?:transcript|declaration|affidavit|deposition)(?: of (?!service|compliance).*| in .*)?"
    r"|complaint(?: (?:for|and|in) .*)?|appendix(?:\W+(?:to|of|for|vol)\w*\b.*)?|indictment|answer (?:to|and) .*"
    r"|excerpts of (?:the )?record.*|record (?:excerpts|on appeal).*)\W*"
)
_OPINION = re.compile(
    r"(?i)\(slip opinion\).*|syllabus|(?:(?:memorandum|summary|amended|corrected|final|published|unpublished|and|&) )*"
    r"(?:opinion|order|decision|judgment|ruling|report and recommendation|findings of fact)"
    r"(?: (?:and|&|granting|denying|dismissing|adopting|on|re|regarding|of the court)\b.*)?\W*"
)
_LEFT_OPEN = re.compile(r"(?i)(?:\b(?:from|an?|the|of|to|and|for|on|with|final)|,)$")
_AMICUS = re.compile(r"(?i)\bamic(?:us|i)\b")
_REPLY = re.compile(r"(?i)\b(?:sur-?)?reply\b")
_MOST_PAGES, _MOST_PARAGRAPHS = 3, 120


def guessed_role(paragraphs: Sequence[Paragraph], title: str) -> DocumentRole:
    """Return the role that the first title on the cover names. `title` is the one that the cover has as a brief's."""
    lines = list(_cover_lines(paragraphs))
    named = next(filter(None, map(_role_named, ["", *lines], lines)), None)
    # A brief's cover may name the order that is appealed from.
    if named == "record" or (named == "opinion" and not re.search(r"\bBRIEF\b|^(?:\w+ )?Brief (?:of|for)", title)):
        return named
    if named is None and is_signed_by_a_judge(paragraphs):
        return "opinion"
    if _AMICUS.search(re.split(r"(?i)\b(?:response|reply|opposition) to\b", title)[0]):
        return "amicus"
    return "reply" if _REPLY.search(title) else "brief"


def _role_named(above: str, line: str) -> DocumentRole | None:
    if not (in_title_case(line) or line.startswith("(Slip")):
        return None
    if not _LEFT_OPEN.search(above):
        if _OPINION.fullmatch(line):
            return "opinion"
        if _RECORD.fullmatch(line):
            return "record"
    # A bare "Memorandum" may be a court's.
    return "brief" if TITLE.search(line) and not re.fullmatch(r"(?i)memorandum\W*|on .*", line) else None


def _cover_lines(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    for index, paragraph in enumerate(paragraphs[:_MOST_PARAGRAPHS]):
        if paragraph.page > _MOST_PAGES or role_of(paragraph) not in (None, "annex"):
            return
        if not is_prose(paragraph):
            yield from (cell for line in paragraph.lines for cell in cells_of(line) if cell)
        elif (
            index
            and paragraph.plain.endswith(".")
            and not re.match(r"(?i)(?:on )?appeal|not(?:ic)?e\b", paragraph.plain)
        ):
            return
