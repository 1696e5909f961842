"""What a planner's acts would have earned in real dialogues."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dialcli.agents.loading import Loader
from dialcli.data.features.planner_state import planner_states
from dialcli.data.labels.exchanges import Exchange
from dialcli.data.labels.labelling import labelled_exchanges
from dialcli.dialogue import Dialogue, Label, State
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases
from dialcli.evaluation.metrics import SHARE, Metric
from dialcli.evaluation.report import Result
from dialcli.methods.dual.reward import PAPER_WEIGHTS, reward_terms, weights_of
from dialcli.methods.registry import REAL_PLANS
from dialcli.metrics.intervals import Estimate, clustered_mean
from dialcli.metrics.off_policy import doubly_robust
from dialcli.taskspec.inquiry import InquiryTask

if TYPE_CHECKING:
    from dialcli.methods.dual.planner import Planner

METRICS = {
    "policy_value": Metric(headline="At choosing acts that pay"),
    "policy_value_paper": Metric(),
    "answer_rate": Metric(),
    "appraisal_accuracy": Metric(SHARE),
    "top_act_share": Metric(SHARE),
}
_FOLDS = 5
_FEWEST_EXCHANGES = 10


@dataclass(frozen=True)
class ActValues:
    """Act values hold real exchanges, and models of what each act would have earned in them."""

    cases: HeldOutCases
    found: Sequence[Exchange]
    acts: np.ndarray
    outcomes: dict[str, np.ndarray]
    propensities: np.ndarray
    expected: np.ndarray

    @classmethod
    def fit(cls, dialogues: Sequence[Dialogue], cases: HeldOutCases, loader: Loader) -> "ActValues":
        """Label and reward the dialogues' exchanges, and cross-fit the models of propensities and outcomes by case."""
        task = InquiryTask.of(cases.task)
        known = task.repertoire
        found = labelled_exchanges(
            cases.workspace, cases.corpus.name, dialogues, task, whole=True, device=loader.device
        )
        rows = [each.dialogue for each in found]
        if len({each.case for each in rows}) < 2 or len(found) < _FEWEST_EXCHANGES:
            raise cases.nothing(f"to value a planner on: that takes two cases and {_FEWEST_EXCHANGES} answered turns")
        acts = np.array([list(known.acts).index(each.label.act) for each in found])
        terms = reward_terms(found, task, loader.embedder)
        outcomes = {
            "policy_value": terms.reward(weights_of(task), standardise=True),
            "policy_value_paper": terms.reward(PAPER_WEIGHTS, standardise=False),
            "answer_rate": np.array([each.label.answer in known.won for each in found], float),
        }
        features = planner_states(*_seen(found), task, loader.embedder, "cues")
        models = _cross_fitted(features, acts, np.column_stack(list(outcomes.values())), rows, len(known.acts))
        return cls(cases, found, acts, outcomes, *models)

    def earned(self, metric: str, policy: np.ndarray) -> np.ndarray:
        """Return the doubly robust estimate of a metric at each exchange, for a policy of [exchange, act]."""
        expected = self.expected[..., list(self.outcomes).index(metric)]
        return doubly_robust(policy, self.acts, self.outcomes[metric], self.propensities, expected)

    def of_mix(self, shares: Sequence[float]) -> Estimate:
        """Estimate the value of drawing acts at these rates, whatever the state."""
        earned = self.earned("policy_value", np.tile(shares, (len(self.acts), 1)))
        return clustered_mean(earned, [each.dialogue.case for each in self.found])


def plan_values(planners: Mapping[str, "Planner"], values: ActValues) -> Iterator[Result]:
    """Yield the off-policy results of each planner, beside those of the real acts and of their rates.

    Every planner is measured on the same rewards, whichever it was trained on.
    """
    found, acts, home, known = (
        values.found,
        values.acts,
        values.cases.home,
        InquiryTask.of(values.cases.task).repertoire,
    )
    rows = [each.dialogue for each in found]
    joint = {name: planner.probabilities(planner.planner_states(*_seen(found))) for name, planner in planners.items()}
    rates, observed = REAL_PLANS
    policies = {name: probabilities.sum(axis=1) for name, probabilities in joint.items()}
    policies[rates] = np.tile(np.bincount(acts, minlength=len(known.acts)) / len(acts), (len(acts), 1))
    for metric, rewards in values.outcomes.items():
        earned = {name: values.earned(metric, policy) for name, policy in policies.items()}
        yield from estimates(metric, earned | {observed: rewards}, rows, home, METRICS)
    appraisals = [list(known.appraisals).index(each.label.appraisal) for each in found]
    if right := {
        name: probabilities.sum(axis=2)[np.arange(len(found)), appraisals]
        for name, probabilities in joint.items()
        if planners[name].appraises
    }:
        yield from estimates("appraisal_accuracy", right, rows, home, METRICS)
    policies[observed] = np.eye(len(known.acts))[acts]
    top = {name: policy[:, policy.mean(axis=0).argmax()] for name, policy in policies.items() if name != rates}
    yield from estimates("top_act_share", top, rows, home, METRICS)


def _seen(found: Sequence[Exchange]) -> tuple[list[State], list[Label | None]]:
    return [each.state for each in found], [each.previous for each in found]


def _cross_fitted(
    features: np.ndarray, acts: np.ndarray, outcomes: np.ndarray, rows: Sequence[Dialogue], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """[state, act] propensities and [state, act, outcome] expectations, each from models of the other cases."""
    # Slow to import, and an evaluation of rankers does not need them.
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.model_selection import GroupKFold

    cases, marks = [each.case for each in rows], 3 * np.eye(count, dtype=np.float32)
    propensities, expected = np.zeros((len(acts), count)), np.zeros((len(acts), count, outcomes.shape[1]))
    for fit, held in GroupKFold(min(_FOLDS, len(set(cases)))).split(features, groups=cases):
        if len(seen := np.unique(acts[fit])) > 1:
            chooser = LogisticRegression(C=0.1, max_iter=300).fit(features[fit], acts[fit])
            propensities[np.ix_(held, seen)] = chooser.predict_proba(features[held])
        payer = Ridge(alpha=30).fit(np.hstack([features[fit], marks[acts[fit]]]), outcomes[fit])
        for act, mark in enumerate(marks):
            expected[held, act] = payer.predict(np.hstack([features[held], np.tile(mark, (len(held), 1))]))
    return propensities, expected
