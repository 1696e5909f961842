"""What a planner's acts would have earned in real dialogues."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold

from dialcli.agents.loading import Loader
from dialcli.dialogue import Dialogue
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases
from dialcli.evaluation.report import Result
from dialcli.experience.labelling import labelled_exchanges
from dialcli.experience.reply_rewards import DEFAULT_WEIGHTS, PAPER_WEIGHTS, reward_terms
from dialcli.experience.situations import situations
from dialcli.methods import REAL_PLANS
from dialcli.methods.planner import Planner
from dialcli.metrics.off_policy import doubly_robust

_FOLDS = 5
_FEWEST_EXCHANGES = 10


def plan_values(
    planners: Mapping[str, Planner], dialogues: Sequence[Dialogue], cases: HeldOutCases, loader: Loader
) -> Iterator[Result]:
    """Every planner is measured on the same rewards, whichever it was trained on."""
    task, known = cases.task, cases.task.repertoire
    found = labelled_exchanges(cases.workspace, cases.corpus.name, dialogues, task, whole=True, device=loader.device)
    rows = [each.dialogue for each in found]
    if len({each.case for each in rows}) < 2 or len(found) < _FEWEST_EXCHANGES:
        raise cases.nothing(f"to value a planner on: that takes two cases and {_FEWEST_EXCHANGES} answered turns")
    states, previous = [each.state for each in found], [each.previous for each in found]
    acts = np.array([list(known.acts).index(each.label.act) for each in found])
    terms = reward_terms(found, task, loader.embedder)
    outcomes = {
        "policy_value": terms.reward(DEFAULT_WEIGHTS, standardise=True),
        "policy_value_paper": terms.reward(PAPER_WEIGHTS, standardise=False),
        "answer_rate": np.array([each.label.answer in known.won for each in found], float),
    }
    features = situations(states, previous, task, loader.embedder, "cues")
    propensities, expected = _cross_fitted(
        features, acts, np.column_stack(list(outcomes.values())), rows, len(known.acts)
    )

    joint = {name: planner.chances(planner.situations(states, previous)) for name, planner in planners.items()}
    rates, observed = REAL_PLANS
    policies = {name: chances.sum(axis=1) for name, chances in joint.items()}
    policies[rates] = np.tile(np.bincount(acts, minlength=len(known.acts)) / len(acts), (len(acts), 1))
    for number, (metric, rewards) in enumerate(outcomes.items()):
        earned = {
            name: doubly_robust(policy, acts, rewards, propensities, expected[..., number])
            for name, policy in policies.items()
        }
        yield from estimates(metric, earned | {observed: rewards}, rows, cases.home)
    appraisals = [list(known.appraisals).index(each.label.appraisal) for each in found]
    if right := {
        name: chances.sum(axis=2)[np.arange(len(found)), appraisals]
        for name, chances in joint.items()
        if planners[name].appraises
    }:
        yield from estimates("appraisal_accuracy", right, rows, cases.home)
    policies[observed] = np.eye(len(known.acts))[acts]
    top = {name: policy[:, policy.mean(axis=0).argmax()] for name, policy in policies.items() if name != rates}
    yield from estimates("top_act_share", top, rows, cases.home)


def _cross_fitted(
    features: np.ndarray, acts: np.ndarray, outcomes: np.ndarray, rows: Sequence[Dialogue], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """[state, act] propensities and [state, act, outcome] expectations, each from models of the other cases."""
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
