"""Results, what they say in plain words, and the requirements that scripts set on them."""

import operator
import re
from dataclasses import dataclass

from dialcli.errors import DialError, unknown

METRICS = ("hit_at_1", "hit_at_1_uninterrupted", "pick_reward", "top_selection", "rouge_2", "rouge_l")
SUBSETS = {"out_of_domain": "out of domain", "in_domain": "in domain", "all": "on all cases"}
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(r"\s*(\w+)\s*([<>]=?)\s*(-?\d*\.?\d+)\s*")


@dataclass(frozen=True)
class Result:
    agent: str
    subset: str
    metric: str
    value: float
    low: float | None
    high: float | None
    n: int
    cases: int


@dataclass(frozen=True)
class Difference(Result):
    """`agent` less `against`, on the same pools."""

    against: str


@dataclass(frozen=True)
class Requirement:
    metric: str
    comparison: str
    threshold: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (match := _REQUIREMENT.fullmatch(text)):
            raise DialError(f"'{text}' is no requirement. Write it in quotes, as in 'hit_at_1>=0.45'.")
        if match[1] not in METRICS:
            raise unknown("metric", match[1], METRICS)
        return cls(match[1], match[2], float(match[3]))

    def __str__(self) -> str:
        return f"{self.metric}{self.comparison}{self.threshold:g}"


@dataclass(frozen=True)
class Check:
    requirement: str
    agent: str
    subset: str
    value: float | None
    """None if the metric could not be measured, which misses the requirement."""
    met: bool


@dataclass(frozen=True)
class Report:
    corpus: str
    split: str
    results: list[Result]
    differences: list[Difference]
    notes: list[str]

    @property
    def first_agent(self) -> str:
        return self.results[0].agent

    @property
    def subsets(self) -> list[str]:
        """Out of domain comes first where there is such a subset."""
        return [subset for subset in SUBSETS if any(result.subset == subset for result in self.results)]

    def check(self, requirement: Requirement) -> Check:
        wanted = self.first_agent, self.subsets[0], requirement.metric
        value = next((each.value for each in self.results if (each.agent, each.subset, each.metric) == wanted), None)
        met = value is not None and _COMPARISONS[requirement.comparison](value, requirement.threshold)
        return Check(str(requirement), self.first_agent, self.subsets[0], value, met)

    @property
    def verdict(self) -> str:
        subset, agent = self.subsets[0], self.first_agent
        compared = [each for each in self.differences if (each.subset, each.metric) == (subset, "hit_at_1")]
        if not compared:
            return "Nothing was compared on hit_at_1. To compare, name `similarity` and `random` after the agent."
        outcomes: dict[str, list[str]] = {"beats": [], "loses to": [], "cannot be told apart from": []}
        for each in compared:
            outcome = (
                "beats" if (each.low or 0) > 0 else "loses to" if (each.high or 0) < 0 else "cannot be told apart from"
            )
            outcomes[outcome].append(f"{each.against} ({each.value:+.3f})")
        said = "; it ".join(f"{outcome} {_listed(names)}" for outcome, names in outcomes.items() if names)
        return f"At finding the real next turn {SUBSETS[subset]}, {agent} {said}."


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
