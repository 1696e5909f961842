"""Divides a brief into its parts, and those under their headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dialcli.briefs.cover_words import TITLE, belongs_to_cover
from dialcli.briefs.headings import Heading, as_heading, is_heading, placed
from dialcli.briefs.question import is_answer, is_question
from dialcli.briefs.sentences import quotable_sentences
from dialcli.briefs.titles import Role, role_of
from dialcli.documents.document import LEADER, Paragraph, in_capitals

_SIGNATURE = re.compile(r"(?:(?i:dated?:? .{0,30})?(?i:respectfully submitted)\b|(?:By: ?)?/?s/ ?[A-Z]|Dated: )")
_TABBED_PAGE = re.compile(r"\t[\s.]*(?:\d{1,3}(?:, \d+)*|[ivx]+|passim)$")
_BODY = ("summary", "facts", "standard", "argument")


@dataclass
class Division:
    """A division holds the paragraphs up to the next heading. Before the first title it has no role."""

    role: Role | None
    headings: list[Heading]
    page: int
    paragraphs: list[Paragraph] = field(default_factory=list)


def divisions(paragraphs: Sequence[Paragraph]) -> list[Division]:
    """Divide the paragraphs at each title and heading, up to the conclusion or annex that follows the argument."""
    outline = _Outline(any(role_of(paragraph) == "argument" for paragraph in paragraphs))
    for index, paragraph in enumerate(paragraphs):
        if not outline.add(paragraph, paragraphs[index + 1 : index + 3]):
            break
    return outline.divisions


class _Outline:
    def __init__(self, argument_has_title: bool) -> None:
        self.divisions = [Division(None, [], 1)]
        self._argument_has_title = argument_has_title
        self._title: Heading | None = None
        self._argued = False

    def add(self, paragraph: Paragraph, following: Sequence[Paragraph]) -> bool:
        """Returns whether the brief goes on. An appendix may have a "Background" and a "Discussion" of its own."""
        current, role = self.divisions[-1], role_of(paragraph)
        if _is_entry(paragraph) or (current.role == "table" and any(map(_is_entry, following))):
            return True
        heading = as_heading(paragraph, current.headings)
        if _SIGNATURE.match(paragraph.plain):
            role = "annex"
        elif role and self._is_subheading(heading, role):
            within = role if role == "conclusion" else self._part()
            self._open(within, placed(heading, current.headings), paragraph)
            return True
        if role:
            self._title = heading
            self._open(role, [replace(heading, series="I.")] if role == "standard" else [], paragraph)
            return not (self._argued and (role == "annex" or (role == "conclusion" and not heading.number)))
        if self._is_heading(paragraph, heading, following):
            self._open_under(heading, paragraph)
        else:
            self._add_text(paragraph)
        return True

    def _add_text(self, paragraph: Paragraph) -> None:
        current = self.divisions[-1]
        after_tables = current.role == "table" and (not current.headings or TITLE.search(current.headings[-1].text))
        if after_tables and _is_prose(paragraph):
            # A reply often opens without a title.
            self._open("summary" if self._argument_has_title else "argument", [], paragraph)
        self.divisions[-1].paragraphs.append(paragraph)
        self._argued = self._argued or (current.role == "argument" and _is_prose(paragraph))

    def _part(self) -> Role | None:
        """The role to go back to after a point's own conclusion."""
        kept = (part.role for part in reversed(self.divisions) if part.role != "conclusion" or not part.headings)
        return next(kept)

    def _open(self, role: Role | None, headings: list[Heading], paragraph: Paragraph) -> None:
        self.divisions.append(Division(role, headings, paragraph.page))

    def _is_heading(self, paragraph: Paragraph, heading: Heading, following: Sequence[Paragraph]) -> bool:
        current = self.divisions[-1]
        if current.role is None and (self._argument_has_title or belongs_to_cover(paragraph)):
            return False
        if current.role == "question":
            numbered_issue = heading.number and self._title and heading.series != self._title.series
            asks = is_question(paragraph) or is_answer(paragraph) or not current.paragraphs
            if asks or (numbered_issue and self._argument_has_title):
                return False
        if current.role == "summary" and heading.text.endswith(".") and self._argument_has_title:
            set_off = paragraph.level or paragraph.bold or paragraph.italic or in_capitals(heading.text)
            if not set_off:
                return False
        previous = current.paragraphs[-1] if current.paragraphs and current.role else None
        return is_heading(paragraph, previous, following[0] if following else None)

    def _is_subheading(self, heading: Heading, role: Role) -> bool:
        """As "A. Introduction" is, under "Statement of the Case"."""
        title, part = self._title, self._part()
        if title is None or part not in _BODY or role in ("annex", "table"):
            return False
        if role == "argument" and part != "argument":
            return False
        if heading.level and title.level and heading.level != title.level:
            return heading.level > title.level
        if heading.number:
            return heading.series != title.series and (part, role, heading.series) != ("summary", "facts", "I.")
        return in_capitals(title.text) and not in_capitals(heading.text) and role != "conclusion" and part != "summary"

    def _open_under(self, heading: Heading, paragraph: Paragraph) -> None:
        current, role = self.divisions[-1], self._part()
        if current.headings and not current.headings[-1].text and not current.paragraphs and not heading.number:
            # "POINT I" stands on a line above its words.
            current.headings[-1] = replace(current.headings[-1], text=heading.text)
        elif not self._argument_has_title and role != "argument" and self._begins_argument(heading, role):
            self._open("argument", [heading], paragraph)
        else:
            self._open("formal" if role == "question" else role, placed(heading, current.headings), paragraph)

    def _begins_argument(self, heading: Heading, role: Role | None) -> bool:
        """A reply or a set of notes may go straight to its first point."""
        if self._title is None or role not in _BODY:
            return bool(heading.number or heading.level) if role == "table" else role not in ("annex", "conclusion")
        if heading.level and self._title.level:
            return heading.level <= self._title.level
        return heading.series in (self._title.series, "I.", "point")


def _is_prose(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is surely prose, unlike an entry in a table that gives no pages."""
    return sum(len(sentence.text) > 30 for sentence in quotable_sentences(paragraph, {})) > 1


def _is_entry(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is an entry of a table of contents or authorities."""
    last_line = paragraph.lines[-1] if paragraph.lines else ""
    return bool(LEADER.search(paragraph.text[-60:]) or (len(paragraph.text) < 400 and _TABBED_PAGE.search(last_line)))
