"""Counts a Word file's pages. The file holds no layout: only breaks that were typed, and those that Word last drew."""

import re
from collections.abc import Iterable, Iterator

from docx.document import Document as WordFile

from dialcli.documents.document import PAGE_BREAK
from dialcli.documents.numerals import numeral
from dialcli.documents.word_styles import Element, Style, W, properties

_DRAWN_BREAK = W + "lastRenderedPageBreak"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


class Pages:
    """This counter keeps the current page, and each page's printed number, while a Word file is read in order."""

    def __init__(self, file: WordFile) -> None:
        self.current = 1
        self.has_text = False
        self.printed: dict[int, str] = {}
        """Empty unless Word drew the breaks: between typed breaks there may be any number of pages."""
        body = file.element.body
        self._parts = file.part.related_parts
        self._drawn = next(body.iter(_DRAWN_BREAK), None) is not None
        self._sections = body.findall(f".//{W}pPr/{W}sectPr") + body.findall(W + "sectPr")
        self._margins: dict[tuple[str, str], Element] = {}
        self._section, self._count, self._numbered = Style("", {}), 0, False
        self._begin_section()

    def mark_for(self, child: Element) -> str:
        """Turn the page if that is what this part of a run does, and return the mark to put in the text, if any."""
        before = self.current
        if child.tag == W + "br" and child.get(W + "type") == "page":
            self._turn()
            return f" {PAGE_BREAK}"
        if child.tag == _DRAWN_BREAK:
            self.begin_page()
        return PAGE_BREAK * (self.current - before)

    def begin_page(self) -> None:
        """Turn the page, unless it has no text yet.

        Word also draws a break after each typed one, which must not count twice.
        """
        if self.has_text:
            self._turn()

    def end_paragraph(self, paragraph: Element) -> None:
        """Begin the next section, if this paragraph ends one."""
        if paragraph.find(f"{W}pPr/{W}sectPr") is not None:
            self._begin_section()

    def side_by_side(self, cells: Iterable[Element]) -> Iterator[Element]:
        """Yield a row's cells, each from the page that the row starts on, and go on from the furthest page reached.

        Each cell of a row repeats the break that the row starts with or runs over.
        """
        start = furthest = (self.current, self._count, self.has_text)
        for cell in cells:
            self.current, self._count, self.has_text = start
            yield cell
            furthest = max(furthest, (self.current, self._count, self.has_text))
        self.current, self._count, self.has_text = furthest

    def _begin_section(self) -> None:
        if not self._sections:
            return
        element, first = self._sections.pop(0), not self._section.name
        self._section = Style("section", properties(element))
        # A section without a header or footer of its own keeps the last one.
        for reference in element.iter(W + "headerReference", W + "footerReference"):
            if part := self._parts.get(reference.get(_RELATION)):
                self._margins[reference.tag, reference.get(W + "type")] = part.element
        self._numbered = any(_shows_page(margin) for (_, kind), margin in self._margins.items() if kind == "default")
        if first or self._section.value("type") != "continuous":
            self.current += not first
            self.has_text = False
            self._count = self._section.number("pgNumType", "start", default=self._count + 1)
            self._print()

    def _turn(self) -> None:
        self.current, self._count, self.has_text = self.current + 1, self._count + 1, False
        self._print()

    def _print(self) -> None:
        if self._drawn and self._numbered:
            self.printed[self.current] = numeral(self._count, self._section.value("pgNumType", "fmt"))


def _shows_page(margin: Element) -> bool:
    codes = [code.text or "" for code in margin.iter(W + "instrText")]
    codes += [field.get(W + "instr", "") for field in margin.iter(W + "fldSimple")]
    return any(re.search(r"\bPAGE\b", code) for code in codes)
