"""The issues of a case, each with the sentences of both sides that are most worth putting to counsel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from dialcli import speech
from dialcli.briefs.brief import Brief, Section, Sentence
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Source
from dialcli.rehearsal.moot.claims import Usage, claim, is_rule
from dialcli.rehearsal.record import Issue, Point, Stance
from dialcli.taskspec.moot import Signs

RECORD = "The facts and the record"
_MOST_CLAIMS = 1200
"""Of one brief: this bounds the wait for a very long one."""
_MOST_ISSUES = 11
_FEWEST_CLAIMS = 3
_CLAIMS_AN_ISSUE = 12
_POINTS_A_SIDE = 10
_SAME_ISSUE = 0.87
_TITLE_WORDS = 16
_BONUS = {"summary": 0.06, "opens_paragraph": 0.04, "granted": 0.15}


@dataclass(frozen=True, eq=False)
class _Found:
    point: Point
    section: Section
    vector: np.ndarray


@dataclass(frozen=True, eq=False)
class _Group:
    title: str
    found: list[_Found]

    @property
    def centre(self) -> np.ndarray:
        total = np.sum([each.vector for each in self.found], axis=0)
        return total / np.linalg.norm(total)


def find_issues(
    briefs: Sequence[tuple[Brief, bool]], question: str, signs: Signs, embedder: Embedder
) -> tuple[Issue, ...]:
    """Group the briefs' quotable sentences into weighted issues, each with its hardest points.

    Each brief comes with whether it is counsel's own. The other side's account of the facts makes the last issue.
    """
    usage = Usage(each.text for brief, _ in briefs for section in brief.sections for each in section.sentences)
    groups, record = list[_Group](), list[_Found]()
    for brief, ours in sorted(briefs, key=lambda pair: not pair[1]):
        points = sorted(_points(brief, ours, signs, usage), key=lambda pair: -pair[0].worth)[:_MOST_CLAIMS]
        points.sort(key=lambda pair: pair[0].source.page)
        vectors = embedder.embed(point.source.quote for point, _ in points)
        found = [_Found(point, section, vectors.of([point.source.quote])[0]) for point, section in points]
        groups += _grouped([each for each in found if each.section.part != "facts"])
        told = (each for each in found if each.point.stance == "record")
        record += [each for each in told if not is_rule(each.point.source.quote, signs)]
    groups = _merged(groups)
    size = sum(len(group.found) for group in groups)
    weights = [len(group.found) / size for group in groups]
    if record:
        groups, weights = [*groups, _Group(RECORD, record)], [*weights, 1 / (2 * len(groups) + 1)]
    [aim] = embedder.embed([question]).of([question])
    return tuple(
        Issue(group.title, _hardest(group, aim), weight / sum(weights))
        for group, weight in zip(groups, weights, strict=True)
    )


def _points(brief: Brief, ours: bool, signs: Signs, usage: Usage) -> Iterator[tuple[Point, Section]]:
    for section in brief.sections:
        for sentence in section.sentences:
            # What the other side grants is no point against counsel.
            if (found := claim(sentence.text, signs)) is None or (found.grants and not ours):
                continue
            own: Stance = "granted" if found.grants else "ours"
            stance: Stance = own if ours else "record" if section.part == "facts" else "theirs"
            place = "opens_paragraph" if sentence.opens_paragraph else ""
            bonus = sum(_BONUS.get(name, 0) for name in (section.part, stance, place))
            source = Source(
                brief.file, sentence.page, sentence.printed_page, found.quote, _where(brief, section, sentence)
            )
            yield (
                Point(source, stance, usage.clause(found.quote), found.force + bonus, usage.term(found.quote)),
                section,
            )


def _where(brief: Brief, section: Section, sentence: Sentence) -> str:
    if sentence.printed_page:
        return f"p. {sentence.printed_page}"
    if brief.pages > 1:
        return f"page {sentence.page} of the file"
    return (
        f"under “{_short(section.headings[-1].removesuffix('.'), _TITLE_WORDS)}”" if section.headings else section.part
    )


def _grouped(found: list[_Found]) -> list[_Group]:
    """By the argument's headings, or their subheadings in a long brief. The summary joins the nearest groups."""
    headed = [each for each in found if each.section.part == "argument" and each.section.headings]
    groups = _by_heading(headed, 2)
    if len(found) < _CLAIMS_AN_ISSUE * len(groups) and len(broader := _by_heading(headed, 1)) > 1:
        groups = broader
    if not groups:
        return _clustered(found)
    centres, placed = np.array([group.centre for group in groups]), {each for group in groups for each in group.found}
    for each in (each for each in found if each not in placed):
        groups[int((centres @ each.vector).argmax())].found.append(each)
    return groups


def _by_heading(found: list[_Found], depth: int) -> list[_Group]:
    under = defaultdict(list)
    for each in found:
        under[each.section.headings[:depth]].append(each)
    large = {headings: members for headings, members in under.items() if len(members) >= _FEWEST_CLAIMS}
    divided = {headings[:1] for headings in large if headings[1:]}
    return [
        _Group(headings[-1].removesuffix("."), members)
        for headings, members in large.items()
        if headings not in divided
    ]


def _clustered(found: list[_Found]) -> list[_Group]:
    """For a brief with no headings; a group is named by its most typical sentence."""
    count = min(len(found) // _CLAIMS_AN_ISSUE, _MOST_ISSUES // 2)
    numbers = (
        AgglomerativeClustering(count).fit_predict([each.vector for each in found]) if count > 1 else [0] * len(found)
    )
    groups = []
    for number in dict.fromkeys(numbers):
        group = _Group("", [each for each, its in zip(found, numbers, strict=True) if its == number])
        typical = group.found[int((np.array([each.vector for each in group.found]) @ group.centre).argmax())]
        groups.append(replace(group, title=_short(typical.point.source.quote, _TITLE_WORDS)))
    return groups


def _merged(groups: list[_Group]) -> list[_Group]:
    """Join what two briefs say on one subject, and then whatever costs least until there are few enough."""
    while pairs := list(combinations(range(len(groups)), 2)):
        centres, sizes = [group.centre for group in groups], [len(group.found) for group in groups]
        files = [{each.point.source.file for each in group.found} for group in groups]
        apart = {(a, b): 1 - centres[a] @ centres[b] for a, b in pairs}
        costs = {
            (a, b): gap for (a, b), gap in apart.items() if gap < 1 - _SAME_ISSUE and files[a].isdisjoint(files[b])
        }
        if not costs and len(groups) > _MOST_ISSUES:
            # Ward's criterion, so that no group swallows the rest.
            costs = {(a, b): gap * sizes[a] * sizes[b] / (sizes[a] + sizes[b]) for (a, b), gap in apart.items()}
        if not costs:
            break
        first, second = min(costs, key=costs.__getitem__)
        title = groups[first if 2 * sizes[first] >= sizes[second] else second].title
        groups[first] = _Group(title, groups[first].found + groups.pop(second).found)
    return groups


def _hardest(group: _Group, aim: np.ndarray) -> tuple[Point, ...]:
    """Typical of the issue, near the question presented, forceful, and no repeat of its side's better points."""
    chosen, centre = list[Point](), group.centre
    for opposing in (True, False):
        side = [each for each in group.found if each.point.opposing == opposing]
        vectors = np.array([each.vector for each in side]).reshape(len(side), len(aim))
        worth = np.array([each.point.worth for each in side]) + 0.6 * vectors @ centre + 0.15 * vectors @ aim
        repeated = np.zeros(len(side))
        for _ in range(min(_POINTS_A_SIDE, len(side))):
            best = int((left := worth - repeated).argmax())
            chosen.append(replace(side[best].point, worth=round(float(left[best]), 3)))
            repeated = np.maximum(repeated, 0.8 * (vectors @ vectors[best] - 0.55))
            worth[best] = -np.inf
    return tuple(sorted(chosen, key=lambda point: -point.worth))


def _short(text: str, words: int) -> str:
    return text if len(text.split()) <= words else f"{speech.opening(text, words)}…"
