"""What `eval --require` asks of a report."""

import operator
import re
from dataclasses import dataclass

from dialcli.errors import DialError, unknown
from dialcli.evaluation.report import FED_PART, METRICS, SUBSETS, Report

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(r"\s*(\w+)\s*([<>]=?)\s*(-?\d*\.?\d+)\s*")


@dataclass(frozen=True)
class Check:
    requirement: str
    agent: str
    subset: str
    value: float | None
    """None if the metric could not be measured, which misses the requirement."""
    met: bool

    def __str__(self) -> str:
        found = "could not be measured" if self.value is None else f"has {self.value:.4f}"
        remedy = " Hold out cases of another domain, or train on all." * (self.value is None and self.subset != "all")
        outcome = "Met" if self.met else "Missed"
        return f"{outcome}: {self.requirement}; {self.agent} {found} {SUBSETS[self.subset]}.{remedy}"


@dataclass(frozen=True)
class Requirement:
    metric: str
    comparison: str
    threshold: float

    @classmethod
    def parse(cls, text: str, *, judged: bool = False) -> "Requirement":
        """Where it is `judged`, the name may be that of a task's own rubric."""
        if not (match := _REQUIREMENT.fullmatch(text)):
            raise DialError(f"'{text}' is no requirement. Write it in quotes, as in 'hit_at_1>=0.45'.")
        if not (judged or match[1] in METRICS or match[1].startswith(FED_PART)):
            raise unknown("metric", match[1], METRICS)
        return cls(match[1], match[2], float(match[3]))

    def __str__(self) -> str:
        return f"{self.metric}{self.comparison}{self.threshold:g}"

    def check(self, report: Report) -> Check:
        subset = "out_of_domain" if report.home else "all"
        wanted = report.first_agent, subset, self.metric
        value = next((each.value for each in report.results if (each.agent, each.subset, each.metric) == wanted), None)
        met = value is not None and _COMPARISONS[self.comparison](value, self.threshold)
        return Check(str(self), report.first_agent, subset, value, met)
