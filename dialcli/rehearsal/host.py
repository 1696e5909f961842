"""Runs the agent's side of a rehearsal: reads the answer, picks the judge and the subject, and has the turn made."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Agent, State, Turn
from dialcli.experience.labeller import Moment, SmallLabeller
from dialcli.files import digest
from dialcli.rehearsal.agenda import Agenda
from dialcli.rehearsal.record import Entry, Setup
from dialcli.tasks import Task, load_task
from dialcli.tasks.moot import Judge


@dataclass(frozen=True)
class Host:
    setup: Setup
    task: Task
    agent: Agent
    agenda: Agenda
    labeller: SmallLabeller

    @classmethod
    def load(cls, setup: Setup, loader: Loader, model: LanguageModel) -> "Host":
        rules, task = setup.rules, load_task(setup.rules.task)
        # A corpus may hold the real argument of these briefs, under a name that nothing here would recognise.
        agent = loader.speaker(rules.agent, task, model, rules.seed, with_examples=not setup.matter.filings)
        agenda = Agenda(setup, task, loader.embedder, loader.entailment)
        return cls(setup, task, agent, agenda, SmallLabeller.shipped(task, loader.embedder))

    def respond(self, turns: Sequence[Entry]) -> tuple[Entry, Entry]:
        """The last answer with what was read from it, and the next question."""
        state = State(self.setup.matter.context, tuple(Turn(turn.role, " ".join(turn.text.split())) for turn in turns))
        chance, heat = (
            random.Random(digest("host", state, self.setup.rules.seed)),
            self.task.moot.heats[self.setup.rules.heat],
        )
        last = turns[-2] if len(turns) > 1 else None
        step = self.agenda.next(turns, chance)
        judge = self._judge(last, step.follows_up and chance.random() < heat.stays, turns, chance)
        leaning = {act: judge.leaning.get(act, 1) * heat.leaning.get(act, 1) for act in self.task.repertoire.acts}
        move = self.agent.respond(state, replace(step.cue, leaning=leaning, presses=heat.presses))
        if move.pressing and last and last.move:
            repeats = move.heard != "contradiction"
            sources = tuple(each for each in last.move.sources if repeats)
            question = Entry("agent", move.text, 0, last.speaker, replace(move, sources=sources), last.issues)
        else:
            # An agent that ignored its cue has not raised the issue.
            raised = step.issue is not None and (move.sources or step.follows_up)
            issues = (step.issue,) if raised and step.issue is not None else self.agenda.spoken_of(move.text)
            question = Entry("agent", move.text, 0, judge.name, move, issues)
        labels = self.labeller.label([Moment.at(state.history, len(turns) - 2)] if last else [])
        label = labels[0].answer if labels else None
        return replace(turns[-1], label=label, issues=self.agenda.spoken_of(turns[-1].text)), question

    def _judge(self, last: Entry | None, stays: bool, turns: Sequence[Entry], chance: random.Random) -> Judge:
        panel = self.task.panel_of(self.setup.rules.judges)
        same = [judge for judge in panel if last and judge.name == last.speaker]
        if same and (stays or len(panel) == 1):
            return same[0]
        others = [judge for judge in panel if judge not in same]
        spoken = [sum(turn.speaker == judge.name for turn in turns) for judge in others]
        return chance.choices(others, [1 / (1 + count) ** 2 for count in spoken])[0]
