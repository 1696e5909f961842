"""Takes the footnotes off the foot of each page."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

from dialcli.documents.document import NOTE_MARK, Line

_TYPED_RULE = re.compile(r"[_\u2014\u2015\u2500-]{8,}|[\u2014\u2015]{4,}")
_NOTE_NUMBER = re.compile(r"(\d{1,3})(\.?)(?:$|\s*(?=[A-Z\u201c\"\[(])(?!U\.S\.|F\.|C\.F\.R))")
# The number clings to a word or a stop. After a digit, as in "at 25.3", a new sentence must follow.
_TYPED_MARK = (
    r"(?:(?<=[^\d\s][.,;:\u201d\u2019\")])|(?<=[a-z]{{3}})| (?<=[.\u201d] )){0}(?=\s|$)|(?<=\d\.){0}(?=\s+[A-Z]|$)"
)
_FINISHED = re.compile(r"[.?!][\u201d\u2019\")\]]*$")


def without_footnotes(pages: list[list[Line]]) -> list[list[Line]]:
    """Return the lines of each page above its footnotes, which include the rest of a note from the page before."""
    kept: list[list[Line]] = []
    notes: list[Line] = []
    marks_are_raised = any(NOTE_MARK in line.text for lines in pages for line in lines)
    last_number = 0
    for lines in pages:
        start = next((i for i, line in enumerate(lines) if i and _opens_note(lines, i)), len(lines))
        if start == len(lines) and (not marks_are_raised or any(line.under_rule for line in lines)):
            lines, start, last_number = _typed_notes(lines, last_number)
        if len(pages) == 1 and lines and start < len(lines) and lines[start].size == lines[0].size:
            # A text without pages goes on after a note, which is then dropped as a paragraph.
            return [lines]
        if notes or start < len(lines):
            start = _with_carried_over(lines, start, notes)
        kept.append(lines[:start])
        notes = lines[start:]
    return kept


def _opens_note(lines: list[Line], index: int) -> bool:
    line = lines[index]
    if line.text.startswith(NOTE_MARK):
        return True
    if not _NOTE_NUMBER.match(line.text):
        return False
    set_off = (
        line.under_rule or line.size < 0.95 * lines[index - 1].size or _TYPED_RULE.fullmatch(lines[index - 1].text)
    )
    return bool(set_off) and any(NOTE_MARK in above.text for above in lines[:index])


def _typed_notes(lines: list[Line], last_number: int) -> tuple[list[Line], int, int]:
    """Where nothing is raised, a note shows by its number, which is next in order and clings to a word above."""
    lines, start = list(lines), len(lines)
    for index, line in enumerate(lines):
        found = _NOTE_NUMBER.match(line.text)
        if not found or found[2]:
            continue
        # The count may start again, as after the volume numbers in a table of authorities.
        if not (line.under_rule or found[1] == "1" or last_number < int(found[1]) <= last_number + 3):
            continue
        mark = re.compile(_TYPED_MARK.format(found[1]))
        for above in reversed(range(min(start, index))):
            marked, count = mark.subn(NOTE_MARK, lines[above].text, count=1)
            if count:
                lines[above] = replace(lines[above], text=marked)
                lines[index] = replace(line, text=NOTE_MARK + line.text[found.end() :])
                start, last_number = min(start, index), int(found[1])
                break
    return lines, start, last_number


def _with_carried_over(lines: list[Line], start: int, earlier_notes: list[Line]) -> int:
    """Where the notes begin, counting their rule and the rest of a note from the page before."""
    for index in reversed(range(1, min(start + 1, len(lines)))):
        if index < start and not earlier_notes and index != start - 1:
            break
        if lines[index].under_rule or _TYPED_RULE.fullmatch(lines[index].text):
            return index
    if not earlier_notes or start < 2:
        return start
    body_size, smaller = median(line.size for line in lines[:3]), start
    while smaller > 1 and lines[smaller - 1].size < 0.95 * body_size:
        smaller -= 1
    if smaller < start or earlier_notes[-1].size < 0.95 * body_size or _FINISHED.search(earlier_notes[-1].text):
        return smaller
    steps = [below.baseline - above.baseline for above, below in pairwise(lines[:start])]
    wide = 1.4 * min(median(steps), steps[-1])
    return max((index for index, step in enumerate(steps, 1) if step > wide), default=start)
