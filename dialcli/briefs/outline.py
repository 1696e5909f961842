"""Divides a brief into its parts, and those under their headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dialcli.briefs.cover_words import TITLE, belongs_to_cover, is_prose
from dialcli.briefs.headings import Heading, as_heading, is_heading, placed
from dialcli.briefs.question import is_answer, is_question
from dialcli.briefs.sentences import quotable_sentences
from dialcli.briefs.titles import Role, is_appendix_title, is_formality, role_of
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
    """Divide the paragraphs at each title and heading, keeping none of those from the conclusion or annex on."""
    outline = _Outline(any(role_of(paragraph) == "argument" for paragraph in paragraphs))
    for index, paragraph in enumerate(paragraphs):
        if not outline.add(paragraph, paragraphs[index + 1 : index + 3]):
            return [*outline.divisions[:-1], *_back_matter(paragraphs[index:])]
    return outline.divisions


def _back_matter(paragraphs: Sequence[Paragraph]) -> Iterator[Division]:
    """The conclusion and the certificates, and as an annex what comes on a page after the signature."""
    role: Role = "conclusion"
    signed = None
    yield Division(role, [], paragraphs[0].page)
    for paragraph in paragraphs:
        if is_appendix_title(paragraph):
            role, signed = "annex", None
        elif role_of(paragraph) == "annex":
            role, signed = "formal", paragraph.page
        elif role != "annex" and _SIGNATURE.match(paragraph.plain):
            signed = paragraph.page
            continue
        elif role != "annex" and signed and paragraph.page > signed and _is_surely_prose(paragraph):
            yield Division("annex", [], signed + 1)
            role = "annex"
        else:
            continue
        yield Division(role, [], paragraph.page)


class _Outline:
    def __init__(self, argument_has_title: bool) -> None:
        self.divisions = [Division(None, [], 1)]
        self._argument_has_title = argument_has_title
        self._title: Heading | None = None
        self._argued = False

    def add(self, paragraph: Paragraph, following: Sequence[Paragraph]) -> bool:
        """Returns whether the brief goes on. An appendix may have a "Background" and a "Discussion" of its own."""
        current, role = self.divisions[-1], role_of(paragraph)
        if is_entry(paragraph) or (current.role == "table" and any(map(is_entry, following))):
            return True
        heading = as_heading(paragraph, current.headings)
        if _SIGNATURE.match(paragraph.plain):
            role = "annex"
        elif role and self._is_subheading(heading, role):
            if role == "argument" and not current.headings:
                # The title is only repeated.
                return True
            within = role if role == "conclusion" else self._part()
            self._open(within, placed(heading, current.headings), paragraph)
            return True
        if role:
            self._title = heading
            ends = self._argued and (role == "annex" or (role == "conclusion" and not heading.number))
            role = "formal" if role == "annex" and not is_appendix_title(paragraph) and not self._has_body() else role
            self._open(role, [replace(heading, series="I.")] if role == "standard" else [], paragraph)
            return not ends
        if self._is_unusual_title(paragraph, heading, following):
            self._title = heading
            self._open("formal" if is_formality(heading.text) else "unusual", [heading], paragraph)
        elif self._is_heading(paragraph, heading, following):
            self._open_under(heading, paragraph)
        else:
            self._add_text(paragraph)
        return True

    def _add_text(self, paragraph: Paragraph) -> None:
        current = self.divisions[-1]
        after_tables = current.role == "table" and (not current.headings or TITLE.search(current.headings[-1].text))
        after_cover = current.role is None and self._argument_has_title
        if (after_tables or after_cover) and _is_surely_prose(paragraph):
            # A reply or a motion often opens without a title.
            self._open("summary" if self._argument_has_title else "argument", [], paragraph)
        self.divisions[-1].paragraphs.append(paragraph)
        self._argued = self._argued or (current.role == "argument" and _is_surely_prose(paragraph))

    def _has_body(self) -> bool:
        return any(part.role in _BODY for part in self.divisions)

    def _is_unusual_title(self, paragraph: Paragraph, heading: Heading, following: Sequence[Paragraph]) -> bool:
        """It ranks with the titles and has prose under it, so it ends a part from which nothing is quoted."""
        current, title = self.divisions[-1], self._title
        if current.role not in (None, "table", "formal", "question") or not self._argument_has_title or not following:
            return False
        if belongs_to_cover(paragraph) or TITLE.match(heading.text) or not is_heading(paragraph, None, following[0]):
            return False
        if current.role == "question" and (is_question(paragraph) or is_answer(paragraph) or not current.paragraphs):
            return False
        if title and heading.level and title.level:
            ranks = heading.level <= title.level
        elif title and (heading.number or title.number):
            ranks = heading.series == title.series
        else:
            ranks = bool(heading.level) or in_capitals(heading.text) or bool(title and heading.series == title.series)
        under = following[-1] if is_heading(following[0], None, None) and not role_of(following[0]) else following[0]
        # A cover's last line is no title of what comes overleaf.
        overleaf = current.role is None and under.page != paragraph.page
        return ranks and not overleaf and is_prose(under) and not is_entry(under) and any(quotable_sentences(under, {}))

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


def _is_surely_prose(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is surely prose, unlike an entry in a table that gives no pages."""
    return sum(len(sentence.text) > 30 for sentence in quotable_sentences(paragraph, {})) > 1


def is_entry(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph is an entry of a table of contents or authorities."""
    last_line = paragraph.lines[-1] if paragraph.lines else ""
    return bool(LEADER.search(paragraph.text[-60:]) or (len(paragraph.text) < 400 and _TABBED_PAGE.search(last_line)))
