"""Tells the court's own words from the syllabus before them and the separate opinions after them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dialcli.briefs.cover_words import is_prose
from dialcli.briefs.outline import Division
from dialcli.briefs.prose import prose_divisions
from dialcli.briefs.titles import is_appendix_title
from dialcli.documents.document import NOTE_MARK, Paragraph

_NAME = r"(?:[A-Z][\w'\u2019-]*\.?,? ){0,4}?[A-Z][\w'\u2019-]+\.?"
_OFFICE = (
    r"(?:(?i:(?:(?:chief|senior|circuit|district|magistrate|bankruptcy|presiding|associate|acting|united states"
    r"|u\. ?s\.) )*(?:judge|justice))|(?:[CP]\. ?|D\.|U\.S\.D\.)?J\b\.?)"
)
_JUDGE = rf"(?:(?i:(?:mr\. |the )?(?:chief )?justice|judge)(?: {_NAME})?|{_NAME}, {_OFFICE})"
_AUTHOR = re.compile(
    rf"{_JUDGE},? (?:delivered the opinion|announced the judgment).*|(?i:per curiam)(?:[.:]|$)"
    rf"|{_NAME}, {_OFFICE}(?:[:.]|(?<=\.)(?= [A-Z])|$)|(?:OPINION|Opinion)(?: (?i:of the court))?$"
)
_HOW = r"(?:,? (?:and|but|in|part|the|judgment|result|only|specially|dubitante|concurring|dissenting))*"
_SEPARATE = re.compile(
    rf"{_JUDGE}(?:, (?:with whom|joined by) .{{3,250}}?)?,? \(?(?:specially )?"
    rf"(?i:(?:concurring|dissenting){_HOW}(?: (?:from|as to) [^.:]{{3,80}})?)\)?(?:[.:]|$)"
    rf"|(?i:(?:dissent|concurrence|(?:concurring|dissenting){_HOW} opinion)(?: by .{{3,60}})?)$"
    r"|Statement of (?i:justice) "
)
_SYLLABUS = re.compile(r"(?i)(?:syllabus(?: by the court)?|headnotes?|synopsis)\W*")
_STAFF_SUMMARY = re.compile(r"(?i)summary\W*")
_REPORTERS_NOTE = re.compile(r"NOT(?:IC)?E:|.{0,300}\b(?:argued the cause|on the briefs?|filed a briefs?)\b")
_PANEL = re.compile(r"(?i)before:? .{5,150}\b(?:judges|justices|JJ)\b")
_ORDERED = re.compile(r"(?i)(?:it is )?so ordered\b")
_HEAD, _TAIL = 150, 12


def is_signed_by_a_judge(paragraphs: Sequence[Paragraph]) -> bool:
    """Tell whether a judge or a panel is named at the head of the text as its author, or it ends with "So ordered"."""
    head = (paragraph.plain for paragraph in paragraphs[:_HEAD] if paragraph.page <= 3 and not paragraph.quotation)
    named = any(
        _PANEL.match(text) or (_AUTHOR.match(text) and re.search(r":|delivered|(?i:curiam)", text)) for text in head
    )
    return named or any(_ORDERED.match(paragraph.plain) for paragraph in paragraphs[-_TAIL:] if not paragraph.quotation)


def opinion_divisions(paragraphs: Sequence[Paragraph]) -> list[Division]:
    """Divide an opinion into its cover, any syllabus, the court's words under their headings, and what follows them."""
    syllabus, start = _opening(paragraphs)
    found = [Division(None, [], 1, list(paragraphs[:start]))]
    if syllabus is not None:
        found.append(Division("syllabus", [], paragraphs[syllabus].page))
    own = list(paragraphs[start:])
    if own and (author := _AUTHOR.match(own[0].text)):
        # The first sentence may run on from the author's name.
        own[0] = replace(own[0], text=own[0].text[author.end() :].lstrip(f" {NOTE_MARK}"))
    own = [paragraph for paragraph in own if paragraph.plain]
    first = next((index for index, paragraph in enumerate(own) if is_prose(paragraph)), 0)
    after = [
        (index, Division("separate" if separate else "annex", [], paragraph.page))
        for index, paragraph in enumerate(own)
        if index > first and ((separate := _SEPARATE.match(paragraph.plain)) or is_appendix_title(paragraph))
    ]
    end = after[0][0] if after else len(own)
    if after:
        # A separate opinion may repeat the caption on a new page.
        while own[end - 1].page == own[after[0][0]].page and not is_prose(own[end - 1]) and end - 1 > first:
            end -= 1
        end = end if own[end - 1].page < own[after[0][0]].page else after[0][0]
    return [*found, *prose_divisions(own[:end], "argument"), *(division for _, division in after)]


def _opening(paragraphs: Sequence[Paragraph]) -> tuple[int | None, int]:
    """Where the syllabus begins, if there is one, and where the court's words do."""
    prose = [i for i, one in enumerate(paragraphs) if is_prose(one) and not _REPORTERS_NOTE.match(one.plain)]
    authors = [i for i, one in enumerate(paragraphs[:_HEAD]) if _AUTHOR.match(one.plain) and prose and i <= prose[-1]]
    if not authors:
        start = prose[0] if prose else 0
        # The heading over the first paragraph is the court's too.
        return None, start - 1 if start and re.match(
            r"[IA1]\b|(?i:background|facts)", paragraphs[start - 1].plain
        ) else start
    # A syllabus ends by naming the author, whom the opinion then names again.
    first_words = next((i for i in prose if i >= authors[0] and not _AUTHOR.fullmatch(paragraphs[i].plain)), prose[-1])
    start = max(index for index in authors if index <= first_words)
    titles = (
        i
        for i, one in enumerate(paragraphs[:start])
        if _SYLLABUS.fullmatch(one.plain) or _STAFF_SUMMARY.fullmatch(one.plain)
    )
    syllabus = next(titles, None)
    if syllabus is None and sum(index < start for index in prose) > len(prose) / 2:
        # That was the judge's signature, with an exhibit after it.
        return None, prose[0]
    return syllabus, start
