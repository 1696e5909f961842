"""Results, and what they say in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf

from dialcli.metrics.intervals import Measured

_SHARE, _COSINE, _SCORE, _ANY = (0, 1), (-1, 1), (1, 5), (-inf, inf)
METRICS: dict[str, tuple[float, float]] = {
    "hit_at_1": _SHARE,
    "hit_at_1_uninterrupted": _SHARE,
    "pick_reward": _COSINE,
    "top_selection": _SHARE,
    "rouge_2": _SHARE,
    "rouge_l": _SHARE,
    "policy_value": _ANY,
    "policy_value_paper": _ANY,
    "answer_rate": _ANY,
    "appraisal_accuracy": _SHARE,
    "top_act_share": _SHARE,
    "coverage": _COSINE,
    "coverage_sum": _ANY,
    "marginal_relevance": _COSINE,
    "act_divergence": _SHARE,
    "act_divergence_no_openers": _SHARE,
    "pressing": _SHARE,
    "no_survivor": _SHARE,
    "dropped": _SHARE,
    "ranker_lead_realism": _COSINE,
    "ranker_lead_relevance": _COSINE,
    "deal_rate": _SHARE,
    "buyer_utility": _ANY,
    "turns": _ANY,
    "dyme_reward": (-inf, 0),
    "dyme_reward_mended": (-inf, 0),
    "dyme_reward_paper": (-inf, 0),
    "meteor": _SHARE,
    "fed": _ANY,
    "conformity": _SCORE,
    "progression": _SCORE,
    "outcome_relevance": _SCORE,
    "probing": _SCORE,
    "overall": _SCORE,
    "turn_loss": (0, inf),
}
"""Each metric with its range. `fed` also has a part for each quality, as in `fed_fluent`."""
_HEADLINES = {
    "hit_at_1": "At finding the real next turn",
    "policy_value": "At choosing acts that pay",
    "coverage": "At covering the real topics",
    "marginal_relevance": "At asking what is relevant and new",
    "buyer_utility": "At buying well",
    "deal_rate": "At closing deals",
    "dyme_reward": "At replying as DYME expects",
    "meteor": "At matching the real reply",
    "progression": "At moving the dialogue on",
    "probing": "At probing",
    "turn_loss": "At expecting the real turns",
}
_LOWER_IS_BETTER = ("turn_loss",)
_OUTCOMES = {1: "beats", -1: "loses to", 0: "cannot be told apart from"}
OVERALL = "overall"
Rounds = dict[str, dict[str, list[float]]]
"""By metric and agent, the mean after each round."""
Bands = dict[str, dict[str, list[tuple[float | None, float | None]]]]
"""Their intervals."""
SUBSETS = {"out_of_domain": "out of domain", "in_domain": "in domain", "all": "on all cases"}
FED_PART = "fed_"


@dataclass(frozen=True)
class Result(Measured):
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
class JudgeTrial(Measured):
    planted: str
    by: str
    value: float
    low: float | None
    high: float | None
    n: int
    passed: bool


@dataclass(frozen=True)
class JudgeCheck:
    model: str
    fit: bool
    trials: list[JudgeTrial]


@dataclass(frozen=True)
class Tally(Measured):
    agent: str
    against: str
    rubric: str
    wins: int
    ties: int
    losses: int
    value: float
    """Wins less losses, as a share of all pairs."""
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Tendency(Measured):
    """How often an agent chooses a behaviour."""

    agent: str
    after: str
    behaviour: str
    value: float
    low: float | None
    high: float | None
    n: int
    cases: int


@dataclass(frozen=True)
class Report:
    corpus: str
    split: str
    first_agent: str
    notes: list[str]
    results: list[Result] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    rounds: Rounds = field(default_factory=dict)
    bands: Bands = field(default_factory=dict)
    judge: JudgeCheck | None = None
    pairwise: list[Tally] = field(default_factory=list)
    tendencies: list[Tendency] = field(default_factory=list)
    home: list[str] = field(default_factory=list)
    """The domains that count as trained on, if any was left out."""

    def with_rows(self, rows: Sequence[Result]) -> "Report":
        """Only the first agent's leads are kept."""
        results = [row for row in rows if not isinstance(row, Difference)]
        leads = [row for row in rows if isinstance(row, Difference) and row.agent == self.first_agent]
        return replace(self, results=self.results + results, differences=self.differences + leads)

    @property
    def subsets(self) -> list[str]:
        """Out of domain comes first where there is such a subset."""
        return [subset for subset in SUBSETS if any(result.subset == subset for result in self.results)]

    def leads(self, metric: str) -> dict[str, Difference]:
        """On all cases, by the agent that is led."""
        return {each.against: each for each in self.differences if (each.metric, each.subset) == (metric, "all")}

    @property
    def verdict(self) -> str:
        sentences = list(filter(None, map(self._verdict_on, _HEADLINES)))
        if self.judge and not self.judge.fit:
            sentences.append(
                f"{self.judge.model} is unfit as a judge: it did not reliably tell real turns from planted ones, "
                "so it scored no agent. Give --judge-llm a larger model, or a higher --limit if it came close."
            )
        return " ".join(sentences) or "Nothing was compared. To compare, name a baseline after the agent."

    def _verdict_on(self, metric: str) -> str | None:
        compared = [each for each in self.differences if (each.subset, each.metric) == (self.subsets[0], metric)]
        if not compared:
            return None
        outcomes: dict[str, list[str]] = {outcome: [] for outcome in _OUTCOMES.values()}
        for each in compared:
            outcome = _OUTCOMES[-each.sign if metric in _LOWER_IS_BETTER else each.sign]
            outcomes[outcome].append(f"{each.against} ({each.value:+.3f})")
        said = "; it ".join(f"{outcome} {_listed(names)}" for outcome, names in outcomes.items() if names)
        return f"{_HEADLINES[metric]} {SUBSETS[self.subsets[0]]}, {self.first_agent} {said}."


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
