"""The report: Table 1, Figure 3, and what they say of the paper's claims."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from dialcli.evaluation.report import Report, Tendency
from dialcli.metrics.intervals import Estimate
from dialcli.reproduction import markdown
from dialcli.reproduction.claims import PaperClaim, by_leads, listed, untested
from dialcli.reproduction.parl import figure
from dialcli.reproduction.parl.study import OURS, TUNED, ParlStudy
from dialcli.tasks.empathy.evaluate import REWARDS
from dialcli.tasks.empathy.fed import REPORTED

_TABLE_1 = {
    "meteor": (0.1605, 0.1627),
    "engaging": (0.3698, 0.3701),
    "semantically_appropriate": (-0.2425, -0.2354),
    "specific": (0.2020, 0.2118),
    "relevant": (-6.3218, -6.4173),
    "correct": (-6.3973, -6.4928),
    "understandable": (-0.2254, -0.2161),
    "fluent": (-0.2454, -0.2350),
    "coherent": (-6.2809, -6.3813),
    "consistent": (-6.5760, -6.6770),
    "diverse": (-6.4907, -6.5906),
    "likeable": (0.2269, 0.2283),
}
"""Of its backbone and of PARL, as printed: the paper negates FED's scores."""


def claims(study: ParlStudy) -> Iterator[PaperClaim]:
    """Yield each claim of the PARL paper, and then our own aims, with the study's verdict on it."""
    theirs, ours, plain = study.published, study.runs[OURS].name, ["vanilla", "random"]
    yield _by_leads("As published, PARL earns more than with no prompt or random ones", theirs, REWARDS["paper"], plain)
    yield _by_leads("As published, PARL has a higher METEOR than its backbone", theirs, "meteor", plain[:1])
    for quality in (each for each in REPORTED if _TABLE_1[each][1] > _TABLE_1[each][0]):
        claim = f"As published, PARL is more {quality.replace('_', ' ')} than its backbone, by FED"
        yield _by_leads(claim, theirs, f"fed_{quality}", plain[:1])
    for report, where in ((study.real, "real"), (study.simulated, "simulated")):
        claim = f"`{ours}` earns more than with no prompt, random ones or the best fixed one, in {where} conversations"
        yield _by_leads(f"{claim} (our aim)", report, REWARDS["default"], [*plain, "fixed"])


def write(study: ParlStudy, found: Sequence[PaperClaim], folder: Path) -> Path:
    """Write the figure and the report into the folder, and return the report's path."""
    figure.draw(study.runs, folder / "training.png")
    return markdown.write(folder, _parts(study, found))


def _parts(study: ParlStudy, found: Sequence[PaperClaim]) -> Iterator[str]:
    trained = study.runs[OURS].record.report
    yield f"# PARL on {study.real.corpus}"
    yield (
        f"{trained.llm} is the backbone, the simulated user and FED's model. Each run took {trained.steps:,}"
        f" steps, with one seed. `{study.runs[TUNED].name}` is the method as published, and `vanilla` has no prompt."
        " Intervals are 95% and clustered by dialogue: they cover the choice of dialogues, not of seeds."
    )
    yield listed(found)
    yield "## Replies to real conversations (Table 1)"
    yield (
        f"{_size(study.real)} FED scores each dialogue's last reply, and higher is better. The paper's FED scores come"
        " from another model and other sentences, and it negates them, so they cannot be compared with ours."
    )
    yield _results(study.real, beside_paper=True)
    yield "## Conversations with the simulated user"
    yield _size(study.simulated)
    yield _results(study.simulated, beside_paper=False)
    yield "## What is chosen when"
    yield "The news is the first message of a test dialogue whose speaker named a sad or a glad emotion."
    yield _tendencies(study.real.tendencies, study.simulated.tendencies)
    yield "## Training (Figure 3)"
    yield "The default has another reward, and its losses and Q values are in standard deviations of that reward."
    yield "![Return, losses, Q value and temperature by step, for three runs](training.png)"
    yield "## DYME"
    yield "The mean squared error of its fourteen scaled metrics on the real replies of validation dialogues."
    found = msgspec.convert(trained.dyme_errors or {}, dict[str, Estimate])
    errors = [(name, markdown.interval(each, ".4f")) for name, each in found.items()]
    yield markdown.table(["predictor", "error"], errors)


def _by_leads(claim: str, report: Report, metric: str, rivals: Sequence[str]) -> PaperClaim:
    if not (leads := report.leads(metric)):
        return untested(claim, " ".join(note for note in report.notes if note.startswith(metric)))
    return by_leads(claim, f"`{_plain(report.first_agent)}`", {name: leads[name] for name in rivals})


def _size(report: Report) -> str:
    notes = (note for note in report.notes if not note.startswith("meteor"))
    return " ".join([f"{report.results[0].n:,} replies an agent, in {report.results[0].cases:,} dialogues.", *notes])


def _results(report: Report, *, beside_paper: bool) -> str:
    cells = {(each.metric, each.agent): each for each in report.results if each.subset == "all"}
    metrics, agents = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    headers = ["", *map(_plain, agents)]
    rows = [[metric, *(markdown.interval(cells[metric, agent]) for agent in agents)] for metric in metrics]
    if beside_paper:
        headers += ["paper: backbone", "paper: PARL"]
        for metric, row in zip(metrics, rows, strict=True):
            row += [markdown.number(each, ".4f") for each in _TABLE_1.get(metric.removeprefix("fed_"), (None, None))]
    return markdown.table(headers, rows)


def _tendencies(real: Sequence[Tendency], simulated: Sequence[Tendency]) -> str:
    cells = {(each.agent, each.behaviour, each.after): each for each in real}
    cells |= {
        (each.agent, each.behaviour, "any simulated turn"): each for each in simulated if each.after == "any turn"
    }
    moments = {after: each.n for (_, _, after), each in cells.items()}
    rows = [
        [
            _plain(agent),
            behaviour,
            *(markdown.interval(cells[agent, behaviour, after], ".2f") for after in moments),
        ]
        for agent, behaviour in dict.fromkeys(key[:2] for key in cells)
        if agent not in ("vanilla", "random", "fixed")
    ]
    return markdown.table(
        ["agent", "behaviour", *(f"after {after} ({count:,})" for after, count in moments.items())], rows
    )


def _plain(agent: str) -> str:
    return agent.partition("@")[0]
