"""Puts what agents say at real moments before a judge, or before a person."""

from collections.abc import Sequence
from dataclasses import replace

from dialcli.backends.llm import LanguageModel
from dialcli.errors import DialError
from dialcli.evaluation.judging import items, validation
from dialcli.evaluation.judging.llm_judge import LlmJudge
from dialcli.evaluation.kind import Evaluator
from dialcli.evaluation.report import Report

_JUDGED_CASES = 20


def judged(report: Report, evaluator: Evaluator, names: Sequence[str], model: LanguageModel, *, pairs: bool) -> Report:
    """Add the judge's check to a report, and its scores if it passes. With `pairs` it also compares the agents."""
    cases = evaluator.cases
    judge = LlmJudge(cases.task, model, evaluator.loader.outputs)
    at = validation.moments(cases.to_argue(evaluator.options.limit or _JUDGED_CASES), cases.task)
    if len({moment.dialogue.case for moment in at}) < validation.FEWEST_CASES:
        raise DialError(
            f"Checking a judge takes {validation.FEWEST_CASES} held-out cases. Raise --limit, or ingest more dialogues."
        )
    report = replace(report, judge=(check := validation.check(judge, at)))
    if not check.fit:
        return report
    asked = items.gather(at, evaluator.speakers(names), cases.task)
    said = {turn.system: [item.turns[place].text for item in asked] for place, turn in enumerate(asked[0].turns[:-1])}
    report = report.with_rows(list(validation.scores(judge, at, said, cases.home)))
    if not pairs:
        return report
    cases.workspace.ratings.save_verdicts(items.verdicts(judge, asked), cases.sources)
    return replace(report, pairwise=list(validation.tallies(judge, at, said)))


def to_rate(evaluator: Evaluator, names: Sequence[str]) -> tuple[list[items.RatingItem], list[str]]:
    """Return the moments and turns that a judge would see, and notes on them."""
    cases = evaluator.cases
    if not (at := validation.moments(cases.to_argue(evaluator.options.limit or _JUDGED_CASES), cases.task)):
        raise cases.nothing("in which the agent answers the partner with a whole turn of ordinary length")
    gathered = items.gather(at, evaluator.speakers(names), cases.task)
    named, notes = items.named_apart(gathered, cases.workspace.ratings.all())
    return named, [*cases.notes, *notes]
