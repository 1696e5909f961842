"""The margins and line spacing of the running text."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from dialcli.documents.document import Line

_NEARBY = 3


@dataclass(frozen=True)
class Measure:
    """A measure gives the width of a full line of running text, and the usual distance between baselines."""

    width: float
    spacing: float
    bold: bool
    """The running text itself is bold, so that bold means nothing."""


def measured(pages: list[list[Line]]) -> list[tuple[Line, Measure]]:
    """Return each line, moved so that the left margin is at 0, with the measure of the pages around it.

    A line that breaks off before a small letter is known to be full. Appendices are often set to another measure.
    """
    run_ons = [[pair for pair in pairwise(lines) if pair[1].text[0].islower()] for lines in pages]
    result = []
    for index, lines in enumerate(pages):
        if not lines:
            continue
        nearby = [pair for pairs in run_ons[max(0, index - _NEARBY) : index + _NEARBY + 1] for pair in pairs]
        measure = _measure(nearby or list(pairwise(lines)) or [(lines[0], lines[0])])
        margin = _margin(lines, nearby, measure)
        for line in lines:
            moved = replace(
                line, left=line.left - margin, right=line.right - margin, bold=line.bold and not measure.bold
            )
            result.append((moved, measure))
    return result


def _measure(run_ons: list[tuple[Line, Line]]) -> Measure:
    return Measure(
        width=median(above.right - min(above.left, below.left) for above, below in run_ons),
        spacing=_commonest([below.baseline - above.baseline for above, below in run_ons]),
        bold=len(run_ons) > 20 and sum(below.bold for _, below in run_ons) > 0.8 * len(run_ons),
    )


def _margin(lines: list[Line], nearby: list[tuple[Line, Line]], measure: Measure) -> float:
    """Facing pages may differ, so a page's own full lines come first."""
    full = [line.left for line in lines if line.right - line.left > 0.95 * measure.width]
    return min(full) if full else min([line.left for line in lines] + [below.left for _, below in nearby])


def _commonest(lengths: list[float]) -> float:
    return Counter(map(round, lengths)).most_common(1)[0][0]
