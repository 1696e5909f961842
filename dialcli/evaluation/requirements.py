"""What `eval --require` asks of a report."""

import operator
import re
from dataclasses import dataclass

from dialcli.errors import DialError, unknown
from dialcli.evaluation.metrics import METRICS, is_part
from dialcli.evaluation.report import SUBSETS, Report
from dialcli.taskspec.kinds import KINDS, part_of

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(r"\s*(\w+)\s*([<>]=?)\s*(-?\d*\.?\d+)\s*")


@dataclass(frozen=True)
class Check:
    """A check says whether the first agent met one requirement, and with what value."""

    requirement: str
    agent: str
    subset: str
    value: float | None
    """None if the metric could not be measured, which misses the requirement."""
    met: bool

    def __str__(self) -> str:
        found = "could not be measured" if self.value is None else f"has {self.value:.4f}"
        remedy = ""
        if self.value is None and self.subset != "all":
            remedy = " Hold out cases of another domain, or train on all."
        outcome = "Met" if self.met else "Missed"
        return f"{outcome}: {self.requirement}; {self.agent} {found} {SUBSETS[self.subset]}.{remedy}"


@dataclass(frozen=True)
class Requirement:
    """A requirement is a threshold on a metric, such as `hit_at_1>=0.45`."""

    metric: str
    comparison: str
    threshold: float

    @classmethod
    def parse(cls, text: str, *, judged: bool = False) -> "Requirement":
        """Read a requirement, or raise if it is malformed or names an unknown metric.

        Where it is `judged`, any name is taken, since it may be that of a task's own rubric.
        """
        if not (match := _REQUIREMENT.fullmatch(text)):
            raise DialError(f"'{text}' is no requirement. Write it in quotes, as in 'hit_at_1>=0.45'.")
        if not judged:
            _require_known(match[1])
        return cls(match[1], match[2], float(match[3]))

    def __str__(self) -> str:
        return f"{self.metric}{self.comparison}{self.threshold:g}"

    def check(self, report: Report) -> Check:
        """Test the first agent's result: out of domain if a domain was left out of training, and else on all cases."""
        subset = "out_of_domain" if report.home else "all"
        wanted = report.first_agent, subset, self.metric
        value = next((each.value for each in report.results if (each.agent, each.subset, each.metric) == wanted), None)
        met = value is not None and _COMPARISONS[self.comparison](value, self.threshold)
        return Check(str(self), report.first_agent, subset, value, met)


def _require_known(metric: str) -> None:
    known = dict(METRICS)
    for kind in KINDS:
        if metric not in known:
            known |= part_of(kind, "evaluate").metrics
    if metric not in known and not is_part(metric, known):
        raise unknown("metric", metric, known)
