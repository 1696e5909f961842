"""Reads a brief from a file."""

from collections.abc import Iterator
from pathlib import Path

from dialcli.briefs.brief import Brief, Part, Section
from dialcli.briefs.casing import Casing
from dialcli.briefs.cover import Cover
from dialcli.briefs.cover_words import belongs_to_cover
from dialcli.briefs.outline import Division, divisions
from dialcli.briefs.question import question_in, question_in_passing
from dialcli.briefs.sentences import jottings, quotable_sentences
from dialcli.briefs.titles import Role
from dialcli.documents.document import Document
from dialcli.documents.reading import read_document
from dialcli.errors import DialError

_PARTS: dict[Role | None, Part] = {
    "summary": "summary",
    "facts": "facts",
    "standard": "argument",
    "argument": "argument",
}


def read_brief(path: Path) -> Brief:
    """Read a brief or notes from a PDF, Word, Markdown or text file. A file with nothing to quote is an error."""
    document = read_document(path)
    parts = divisions(document.paragraphs)
    cover = Cover(parts[0].paragraphs)
    casing = Casing(paragraph.plain for part in parts[1:] or parts for paragraph in part.paragraphs)
    questions, after_question = _questions(parts)
    if not any(part.role == "argument" for part in parts):
        # Notes have prose where a brief has only its cover, or nothing more.
        parts[:1] = [Division("argument", [], part.page, part.paragraphs) for part in (parts[0], after_question)]
    sections = tuple(_sections(parts, document, casing)) or _jotted(document)
    if not sections:
        raise DialError(f"{path} holds no argument in whole sentences. Check that it is the brief, and not an exhibit.")
    question = " ".join(map(casing.heading, questions))
    question = question[:1].upper() + question[1:]
    return Brief(path.name, document.pages, cover.caption(casing), cover.docket(), cover.side(), question, sections)


def _questions(parts: list[Division]) -> tuple[list[str], Division]:
    """The questions, and what else stands under their title."""
    for part in parts:
        if part.role == "question" and part.paragraphs:
            questions, end = question_in(part.paragraphs)
            return questions, Division(None, [], part.page, part.paragraphs[end:])
    opening = [paragraph for part in parts for paragraph in part.paragraphs if part.role != "table"]
    return question_in_passing(opening), Division(None, [], 1)


def _sections(parts: list[Division], document: Document, casing: Casing) -> Iterator[Section]:
    printed = document.printed_pages
    for part in parts:
        if part.role not in _PARTS:
            continue
        own_words = (paragraph for paragraph in part.paragraphs if not paragraph.quotation)
        sentences = tuple(sentence for paragraph in own_words for sentence in quotable_sentences(paragraph, printed))
        headings = tuple(casing.heading(heading.text).rstrip(":") for heading in part.headings if heading.text)
        if sentences:
            yield Section(_PARTS[part.role], headings, part.page, printed.get(part.page), sentences)


def _jotted(document: Document) -> tuple[Section, ...]:
    printed = document.printed_pages
    notes = (paragraph for paragraph in document.paragraphs if not belongs_to_cover(paragraph))
    lines = tuple(line for paragraph in notes for line in jottings(paragraph, printed))
    return (Section("argument", (), lines[0].page, lines[0].printed_page, lines),) if lines else ()
