"""Takes the words of figures out of the running text."""

import re
from statistics import median

from dialcli.documents.document import NOTE_MARK, Line

_CAPTION = re.compile(r"(?i:fig(?:ure|\.)|table|chart) \d+[a-z]?[.:]?")
_SMALLEST_TEXT = 0.6


def without_figures(pages: list[list[Line]]) -> list[list[Line]]:
    """Return the pages without labels in very small type, the title over such labels, or a figure's bare number."""
    smallest = _SMALLEST_TEXT * median([line.size for lines in pages for line in lines] or [0])
    return [_text_lines(lines, smallest) for lines in pages]


def _text_lines(lines: list[Line], smallest: float) -> list[Line]:
    if sum(len(line.text) for line in lines if line.size < smallest) > sum(len(line.text) for line in lines) / 2:
        # A whole page may be reduced, as in a condensed transcript.
        return lines
    kept = []
    for index, line in enumerate(lines):
        over_labels = line.bold and sum(below.size < smallest for below in lines[index + 1 : index + 3]) == 2
        numbers_figure = _CAPTION.fullmatch(line.text) and (line.bold or line.text[-1].isalnum())
        label = line.size < smallest and not line.text.startswith(NOTE_MARK) and not line.text.isdigit()
        if not label and not over_labels and not numbers_figure:
            kept.append(line)
    return kept
