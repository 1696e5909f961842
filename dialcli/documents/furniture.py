"""What is printed around a page's text: court stamps, running headers and footers, and the page's number."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from dialcli.documents.document import NOTE_MARK, Line, in_capitals
from dialcli.documents.numerals import ROMAN

FEWEST_LINE_NUMBERS = 12
_EDGE = 4
_NEARBY = 4
"""Pages each way, enough for three of a header that only every other page has."""
_STAMP = re.compile(
    r"^(?:USCA\w* |Appellate |Appeal: )?Case\b[:# ]*\d.*\b(?:Doc(?:ument)?|Page|DktEntry|Filed|ECF)\b"
    r"|^USCA\w* (?:Case|Appeal)\b|^NYSCEF DOC|^FILED: .* CLERK|\bDate Filed: \d|^Document: \d"
    # Briefs also cite the record by its "Page ID", and such a line is text.
    r"|(?:^(?:of )?(?:\d+\s+)?|\b(?:Page:? \d+ of \d+|Filed:? [\d/]+)\s+)Page ?ID\b[ #:.]*\d+$",
)
_OPINION_HEAD = re.compile(
    r"Cite as: .*|Syllabus|Per Curiam|Opinion of (?:the Court|[A-Z]\w+, .*J\.)"
    r"|.{3,50} JJ?\., (?:concurr|dissent)ing[a-z ]*"
)
_NUMERAL = r"(\d{1,4}a?|[ivxl]{1,7})"
_ALONE = re.compile(rf"[-\u2013\u2014(\[ ]*(?:page )?{_NUMERAL}(?: of \d+)?[-\u2013\u2014)\] ]*", re.IGNORECASE)
_BESIDE_WORDS = re.compile(rf"^(?:[Pp]age |- ?)?{_NUMERAL}\s|[\s-]{_NUMERAL}(?: of \d+| ?-)?$")
_VARYING = re.compile(r"\d+|\b[ivxl]+\b|\s+")


def is_stamp(text: str) -> bool:
    """Tell whether the text is a court's filing stamp, such as the header that electronic filing adds."""
    return _STAMP.search(text) is not None


def without_furniture(pages: list[list[Line]]) -> tuple[list[list[Line]], dict[int, str]]:
    """Return the pages' own lines, and the printed number of each page that has one."""
    pages = [_without(lines, [line for line in _edges(lines) if is_stamp(line.text)]) for lines in pages]
    running = _running(pages)
    bare = [_without(lines, [line for line in _edges(lines) if line in running]) for lines in pages]
    alone = _in_sequence(
        [(line, found[1]) for lines in bare for line in _edges(lines, 2) if (found := _ALONE.fullmatch(line.text))]
    )
    beside = _in_sequence(
        [(line, found[1] or found[2]) for line in running for found in _BESIDE_WORDS.finditer(line.text)]
    )
    printed = {line.page: numeral for line, numeral in (*beside.items(), *alone.items())}
    return [_without(lines, _page_numbers(lines, alone)) for lines in bare], printed


def _edges(lines: list[Line], depth: int = _EDGE) -> list[Line]:
    return lines[:depth] + lines[depth:][-depth:]


def _without(lines: list[Line], unwanted: list[Line]) -> list[Line]:
    return [line for line in lines if not any(line is other for other in unwanted)] if unwanted else lines


def _page_numbers(lines: list[Line], trusted: dict[Line, str]) -> list[Line]:
    """A number that is out of sequence is not cited, but neither is it text."""
    return [line for line in _edges(lines, 2) if line in trusted] or [
        line for line in _edges(lines, 1) if _ALONE.fullmatch(line.text)
    ]


def _running(pages: list[list[Line]]) -> set[Line]:
    """Lines that recur at the very edge of several pages, or near the edge of most.

    Text may recur there by chance, as a citation does, and to drop it would splice the lines on either side. So a line
    must also keep to one edge from page to page, and be rarer in the middle of pages than at their edges.
    """
    recurrences = Counter(shape for lines in pages for shape in {_shape(line) for line in _edges(lines)})
    in_the_middle = Counter(_shape(line) for lines in pages for line in lines[_EDGE:-_EDGE])
    needed = 2 if len(pages) <= 4 else min(max(3, len(pages) // 4), 8)
    running = set()
    for side in (pages, [lines[::-1] for lines in pages]):
        shapes = [{_shape(line) for line in inwards[:_EDGE]} for inwards in side]
        for index, inwards in enumerate(side):
            outermost = True
            for depth, line in enumerate(inwards[:_EDGE]):
                if _ALONE.fullmatch(line.text):
                    continue
                shape = _shape(line)
                count = 0 if line.text.startswith(NOTE_MARK) else recurrences[shape]
                nearby = sum(shape in others for others in shapes[max(0, index - _NEARBY) : index + _NEARBY + 1])
                runs = count > in_the_middle[shape] and nearby >= (3 if _is_in_text(line, inwards[depth + 1 :]) else 2)
                # Each opinion in a case has its own running head, however short it is.
                heads_opinion = count >= 2 and _OPINION_HEAD.fullmatch(line.text) is not None
                outermost = outermost and (heads_opinion or (runs and count >= needed))
                if outermost or (runs and count > max(4, len(pages) / 2)):
                    running.add(line)
    return running


def _is_in_text(line: Line, inwards: list[Line]) -> bool:
    """It is not in capitals, and has the size and the spacing of the lines further in."""
    steps = [abs(one.baseline - other.baseline) for one, other in pairwise([line, *inwards[:_EDGE]])]
    same_size = all(abs(line.size - other.size) < 0.05 * line.size for other in inwards[:_EDGE])
    return same_size and not in_capitals(line.text) and len(steps) > 1 and max(steps[:2]) < 1.25 * min(steps[1:])


def _shape(line: Line) -> str:
    return _VARYING.sub("", line.text)


def _in_sequence(numerals: list[tuple[Line, str]]) -> dict[Line, str]:
    """Those that a page nearby bears out, by counting on from them."""
    pages_by_count: dict[tuple[str, int], set[int]] = defaultdict(set)
    for line, numeral in numerals:
        pages_by_count[_count(line, numeral)].add(line.page)
    # Where a page has two, the longer sequence comes last and wins.
    ranked = sorted(numerals, key=lambda pair: (len(pages_by_count[_count(*pair)]), pair[0].page, pair[1]))
    best = {
        line.page: (line, numeral)
        for line, numeral in ranked
        if any(line.page + step in pages_by_count[_count(line, numeral)] for step in (-2, -1, 1, 2))
    }
    return dict(best.values())


def _count(line: Line, numeral: str) -> tuple[str, int]:
    """The kind of numeral, and how far it is behind the file's own count."""
    numeral = numeral.lower()
    if numeral[0].isdecimal():
        return "appendix" if numeral.endswith("a") else "arabic", line.page - int(numeral.rstrip("a"))
    return "roman", line.page - (ROMAN.index(numeral) if numeral in ROMAN else 0)
