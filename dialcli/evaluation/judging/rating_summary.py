"""What a set of ratings shows, with the systems' names on it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import TypeVar

import numpy as np

from dialcli.metrics.intervals import Estimate, Measured, clustered_mean
from dialcli.metrics.raters import interval_alpha, spearman
from dialcli.workspace.ratings import SCALE, Rating

_Key = TypeVar("_Key", bound=Hashable)
_WIDEST_GAP = SCALE[0] - SCALE[1], SCALE[1] - SCALE[0]


@dataclass(frozen=True)
class Mean(Estimate):
    """This is one system's mean score on one quality, with its interval."""

    system: str
    quality: str


@dataclass(frozen=True)
class Lead(Mean):
    """A lead is the mean score of `system` less that of `against`, over the items at which one rater scored both."""

    against: str


@dataclass(frozen=True)
class WinRate(Lead):
    """A win rate is the share of pairs in which `system` beat `against`. A tie counts half."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class JudgeAgreement(Measured):
    """This is one measure of how well a model judge agrees with the raters on one quality."""

    judge: str
    quality: str
    measure: str
    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None
    cases: int | None = None


@dataclass(frozen=True)
class Summary:
    """A summary holds the means, leads, win rates and agreements that `dialcli ratings` prints."""

    means: dict[str, dict[str, float]]
    alpha: dict[str, float | None]
    general_alpha: float | None
    """Over all qualities at once."""
    intervals: list[Mean]
    differences: list[Lead]
    pairs: list[WinRate]
    pair_alpha: dict[str, float | None]
    judge: list[JudgeAgreement]
    ratings: int
    raters: int
    items: int


def summarise(ratings: Sequence[Rating], verdicts: Sequence[Rating] = ()) -> Summary:
    """Return what the ratings show, with Krippendorff's alpha and their agreement with a judge's `verdicts`."""
    scores, pairs = [each for each in ratings if not each.against], [each for each in ratings if each.against]
    intervals = [
        Mean(**_mean(group, [each.score for each in group], SCALE), system=system, quality=quality)
        for (system, quality), group in _grouped(scores, lambda each: (each.system, each.quality)).items()
    ]
    means: dict[str, dict[str, float]] = {}
    for each in intervals:
        means.setdefault(each.system, {})[each.quality] = each.value
    return Summary(
        means=means,
        alpha=_alphas(scores),
        general_alpha=_alpha(scores),
        intervals=intervals,
        differences=list(_leads(scores)),
        pairs=list(_win_rates(pairs)),
        pair_alpha=_alphas(pairs),
        judge=list(_judge_agreement(ratings, verdicts)),
        ratings=len(ratings),
        raters=len({each.rater for each in ratings}),
        items=len({each.item for each in ratings}),
    )


def _grouped(ratings: Iterable[Rating], key: Callable[[Rating], _Key]) -> dict[_Key, list[Rating]]:
    groups = defaultdict(list)
    for each in ratings:
        groups[key(each)].append(each)
    return groups


def _clusters(ratings: Sequence[Rating]) -> list[str]:
    cases = {each.item: each.case for each in ratings if each.case}
    return [cases.get(each.item, each.item) for each in ratings]


def _mean(ratings: Sequence[Rating], values: Sequence[float], bounds: tuple[float, float]) -> dict:
    return asdict(clustered_mean(np.array(values), _clusters(ratings), bounds))


def _alpha(ratings: Sequence[Rating]) -> float | None:
    units = _grouped(ratings, lambda each: (each.item, each.system, each.against, each.quality))
    return interval_alpha([each.score for each in unit] for unit in units.values())


def _alphas(ratings: Sequence[Rating]) -> dict[str, float | None]:
    return {quality: _alpha(group) for quality, group in _grouped(ratings, lambda each: each.quality).items()}


def _leads(scores: Sequence[Rating]) -> Iterator[Lead]:
    given = {(each.rater, each.item, each.quality, each.system): each.score for each in scores}
    by_system = _grouped(scores, lambda each: each.system)
    for system, against in itertools.combinations(sorted(by_system), 2):
        both = [each for each in by_system[system] if (each.rater, each.item, each.quality, against) in given]
        for quality, group in _grouped(both, lambda each: each.quality).items():
            gaps = [each.score - given[each.rater, each.item, quality, against] for each in group]
            yield Lead(**_mean(group, gaps, _WIDEST_GAP), system=system, quality=quality, against=against)


def _win_rates(pairs: Sequence[Rating]) -> Iterator[WinRate]:
    by_systems = sorted(pairs, key=lambda each: (each.system, each.against))
    for (system, against, quality), group in _grouped(by_systems, lambda p: (p.system, p.against, p.quality)).items():
        signs = [each.score for each in group]
        rate = _mean(group, [(sign + 1) / 2 for sign in signs], (0, 1))
        tally = {"wins": signs.count(1), "ties": signs.count(0), "losses": signs.count(-1)}
        yield WinRate(**rate, system=system, quality=quality, against=against, **tally)


def _judge_agreement(ratings: Sequence[Rating], verdicts: Sequence[Rating]) -> Iterator[JudgeAgreement]:
    for (judge, quality), own in _grouped(verdicts, lambda each: (each.rater, each.quality)).items():
        both_ways = [*own, *(each.flipped() for each in own if each.against)]
        found = {(each.turn, each.against_turn): each.score for each in both_ways}
        judged = [each for each in ratings if each.quality == quality and (each.turn, each.against_turn) in found]
        if turns := _grouped((each for each in judged if not each.against), lambda each: each.turn):
            firsts = [group[0] for group in turns.values()]
            people = np.array([fmean(each.score for each in group) for group in turns.values()])
            model = np.array([found[turn, ""] for turn in turns])
            ranks = spearman(people, model, _clusters(firsts))
            yield JudgeAgreement(judge, quality, "spearman", **(asdict(ranks) if ranks else {"n": len(turns)}))
            yield JudgeAgreement(
                judge, quality, "judge_less_raters", **_mean(firsts, list(model - people), _WIDEST_GAP)
            )
        if pairs := [each for each in judged if each.against]:
            same = [each.score == found[each.turn, each.against_turn] for each in pairs]
            yield JudgeAgreement(judge, quality, "same_choice", **_mean(pairs, same, (0, 1)))
