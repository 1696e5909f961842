"""A brief as it was read."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["petitioner", "respondent"]
"""Appellants, plaintiffs and movants count as petitioners, unless they are appellees."""
Part = Literal["summary", "facts", "argument"]


@dataclass(frozen=True)
class Sentence:
    """A whole sentence of prose that stands, word for word, on one page."""

    text: str
    page: int
    """Counts the file's pages from 1."""
    printed_page: str | None
    opens_paragraph: bool


@dataclass(frozen=True)
class Section:
    part: Part
    headings: tuple[str, ...]
    """Its own heading last, after those that it stands under, without their numbers. Empty directly under the part."""
    page: int
    printed_page: str | None
    sentences: tuple[Sentence, ...]
    """Up to the next heading of any level."""


@dataclass(frozen=True)
class Brief:
    file: str
    pages: int
    caption: str
    """As in "Marlow v. Veridia"; empty, like the docket and the question, if it was not found."""
    docket: str
    side: Side | None
    question: str
    sections: tuple[Section, ...]
