"""The issues of a case, each with the points that are worth putting to counsel."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations, groupby

import numpy as np

from dialcli import speech
from dialcli.rehearsal.moot.points import Studied, Study
from dialcli.rehearsal.record import Issue

RECORD = "The facts and the record"
_MOST_ISSUES = 9
_FEWEST_PASSAGES = 3
_PASSAGES_AN_ISSUE = 12
_SAME_ISSUE = 0.87
_TITLE_WORDS = 16


@dataclass(frozen=True, eq=False)
class _Group:
    title: str
    found: list[Studied]

    @property
    def centre(self) -> np.ndarray:
        total = np.sum([each.vector for each in self.found], axis=0)
        return total / np.linalg.norm(total)


def find_issues(study: Study) -> tuple[Issue, ...]:
    """Group the study's points by the briefs' headings. What stands among the facts makes the last issue."""
    record = [each for each in study.argued if each.passage.section.part == "facts" and each.point.kind == "fact"]
    told = set(record)
    argued = [each for each in study.argued if each not in told]
    briefed = [each for each in argued if each.passage.brief.role in ("brief", "reply")] or argued
    by_file = [list(its) for _, its in groupby(briefed, lambda each: each.passage.brief.file)]
    ours_first = sorted(by_file, key=lambda its: its[0].passage.brief.file not in study.ours)
    groups = _merged([group for its in ours_first for group in _grouped(its)])
    _place(argued, groups)
    issues = []
    for group in [*groups, _Group(RECORD, record)]:
        points = [study.chosen[each.passage] for each in group.found if each.passage in study.chosen]
        if points:
            hardest = tuple(sorted(points, key=lambda point: -point.worth))
            issues.append(Issue(group.title, hardest, len(group.found) / len(study.argued)))
    return tuple(issues)


def _place(found: list[Studied], groups: list[_Group]) -> None:
    """Add whatever is in no group to the nearest."""
    centres, placed = np.array([group.centre for group in groups]), {each for group in groups for each in group.found}
    for each in (each for each in found if each not in placed):
        groups[int((centres @ each.vector).argmax())].found.append(each)


def _grouped(found: list[Studied]) -> list[_Group]:
    """By the argument's headings, or their subheadings in a long brief. The summary joins the nearest groups."""
    headed = [each for each in found if each.passage.section.part == "argument" and each.passage.section.headings]
    groups = _by_heading(headed, 2)
    if len(found) < _PASSAGES_AN_ISSUE * len(groups) and len(broader := _by_heading(headed, 1)) > 1:
        groups = broader
    if not groups:
        return _clustered(found)
    _place(found, groups)
    return groups


def _by_heading(found: list[Studied], depth: int) -> list[_Group]:
    under = defaultdict(list)
    for each in found:
        under[each.passage.section.headings[:depth]].append(each)
    large = {headings: members for headings, members in under.items() if len(members) >= _FEWEST_PASSAGES}
    divided = {headings[:1] for headings in large if headings[1:]}
    return [
        _Group(headings[-1].removesuffix("."), members)
        for headings, members in large.items()
        if headings not in divided
    ]


def _clustered(found: list[Studied]) -> list[_Group]:
    """For a brief with no headings; a group is named by its most typical sentence."""
    from sklearn.cluster import AgglomerativeClustering

    count = min(len(found) // _PASSAGES_AN_ISSUE, _MOST_ISSUES // 2)
    numbers = (
        AgglomerativeClustering(count).fit_predict([each.vector for each in found]) if count > 1 else [0] * len(found)
    )
    groups = []
    for number in dict.fromkeys(numbers):
        group = _Group("", [each for each, its in zip(found, numbers, strict=True) if its == number])
        typical = group.found[int((np.array([each.vector for each in group.found]) @ group.centre).argmax())]
        groups.append(replace(group, title=speech.shortened(typical.point.text, _TITLE_WORDS)))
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
