"""A brief as it was read."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["petitioner", "respondent"]
"""Appellants, plaintiffs and movants count as petitioners, unless they are appellees."""
Part = Literal["summary", "facts", "argument"]


@dataclass(frozen=True)
class Sentence:
    """A sentence is whole, is prose, and stands word for word on one page."""

    text: str
    page: int
    """Counts the file's pages from 1."""
    printed_page: str | None
    opens_paragraph: bool


@dataclass(frozen=True)
class Section:
    """A section holds the quotable sentences under one heading of the summary, the facts or the argument."""

    part: Part
    headings: tuple[str, ...]
    """Its own heading last, after those that it stands under, without their numbers. Empty directly under the part."""
    page: int
    printed_page: str | None
    sentences: tuple[Sentence, ...]
    """Up to the next heading of any level."""


@dataclass(frozen=True)
class Brief:
    """A brief holds what its cover says, its question presented, and the sections that can be quoted from."""

    file: str
    pages: int
    caption: str
    """As in "Marlow v. Veridia"; empty, like the docket and the question, if it was not found."""
    docket: str
    side: Side | None
    question: str
    sections: tuple[Section, ...]
