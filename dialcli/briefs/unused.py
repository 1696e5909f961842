"""Accounts for the pages from which nothing is quoted."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from dialcli.briefs.brief import Section, UnusedPages
from dialcli.briefs.outline import Division
from dialcli.briefs.titles import Role
from dialcli.documents.document import Document

_REASONS: dict[Role | None, str] = {
    None: "cover",
    "table": "tables",
    "question": "formal statements",
    "formal": "formal statements",
    "conclusion": "formal statements",
    "annex": "appendix",
    "syllabus": "syllabus",
    "separate": "separate opinion",
}


def unused_pages(document: Document, parts: Sequence[Division], sections: Sequence[Section]) -> tuple[UnusedPages, ...]:
    """Return each run of pages that no sentence stands on, with the reason. The last part on a page gives it."""
    sentences = (sentence for section in sections for sentence in section.sentences)
    used = {page for sentence in sentences for page in range(sentence.page, (sentence.last_page or sentence.page) + 1)}
    in_order = sorted(parts, key=lambda part: part.page)
    starts = [part.page for part in in_order]

    def reason(page: int) -> str:
        if page in used:
            return ""
        if page in document.scanned_pages:
            return "scanned"
        return _REASONS.get(in_order[max(0, bisect_right(starts, page) - 1)].role, "no prose")

    runs = ((why, list(pages)) for why, pages in groupby(range(1, document.pages + 1), reason))
    return tuple(UnusedPages(pages[0], pages[-1], why) for why, pages in runs if why)
