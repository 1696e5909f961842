"""Runs the agent's side of a rehearsal: reads the answer, picks the judge and the subject, and has the turn made."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dialcli.agents.kind import AgentOptions
from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.data.labels.linear import Moment, SmallLabeller
from dialcli.dialogue import Agent, Move, State
from dialcli.files import digest
from dialcli.rehearsal.answers import Answer
from dialcli.rehearsal.moot.agenda import Agenda
from dialcli.rehearsal.record import Entry, Setup, state_of
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.moot import Judge


@dataclass(frozen=True)
class Host:
    """A host runs the bench of a hearing: it labels each answer, picks the judge and cues the agent."""

    setup: Setup
    task: InquiryTask
    agent: Agent
    agenda: Agenda
    labeller: SmallLabeller

    @classmethod
    def load(cls, setup: Setup, loader: Loader, model: LanguageModel) -> "Host":
        """Load the agent, the agenda's models and the shipped labeller for a setup."""
        rules, task = setup.rules, InquiryTask.of(loader.task(setup.rules.task))
        # A corpus may hold the real argument of these briefs, under a name that nothing here would recognise.
        examples = rules.improvises and not setup.matter.filings
        agent = loader.speaker(rules.agent, task, AgentOptions(lambda: model, rules.seed, with_examples=examples))
        agenda = Agenda(setup, task, loader.embedder, loader.entailment)
        return cls(setup, task, agent, agenda, SmallLabeller.shipped(task, loader.embedder))

    def respond(self, turns: Sequence[Entry]) -> tuple[Entry, Entry]:
        """Return the last answer with the label and issues that were read from it, and the next question."""
        state = state_of(self.setup.matter, turns)
        question = self._question(state, turns, random.Random(digest("host", state, self.setup.rules.seed)))
        label = self.labeller.label([Moment.at(state.history, len(turns) - 2)])[0].answer if turns[1:] else None
        return replace(turns[-1], label=label, issues=self.agenda.spoken_of(turns[-1].text)), question

    def _question(self, state: State, turns: Sequence[Entry], rng: random.Random) -> Entry:
        heat, last = self.task.moot.heats[self.setup.rules.heat], turns[-2] if turns[1:] else None
        step = self.agenda.next(turns, rng)
        judge = self._judge(last, step.follows_up and rng.random() < heat.stays, turns, rng)
        leaning = {act: judge.leaning.get(act, 1) * heat.leaning.get(act, 1) for act in self.task.repertoire.acts}
        # The contradiction may have been none, and then counsel's explanation would sound like a dodge.
        explaining = last and last.move and last.move.heard == "contradiction"
        cue = replace(step.cue, leaning=leaning, presses=0 if explaining else heat.presses, doubt=heat.doubt)
        move = self.agent.respond(state, cue)
        if last and last.move and heat.demands_yes_or_no and not (move.heard or last.move.pressing):
            move = self._demand(last, turns[-1], rng) or move
        if move.pressing and last and last.move:
            sources = () if move.heard == "contradiction" else last.move.sources
            return Entry("agent", move.text, 0, last.speaker, replace(move, sources=sources), last.issues)
        # An agent that ignored its cue has not raised the issue.
        if step.issue is not None and (move.sources or (step.follows_up and last and step.issue in last.issues)):
            return Entry("agent", move.text, 0, judge.name, move, (step.issue,))
        return Entry("agent", move.text, 0, judge.name, move, self.agenda.spoken_of(move.text))

    def _demand(self, question: Entry, answer: Entry, rng: random.Random) -> Move | None:
        if not Answer(question, answer, None, self.task).lacks_yes_or_no:
            return None
        press = self.task.pressing.evasive
        return Move(rng.choice(self.task.moot.demands), press.act, press.appraisal, pressing=True)

    def _judge(self, last: Entry | None, stays: bool, turns: Sequence[Entry], rng: random.Random) -> Judge:
        panel = self.task.panel_of(self.setup.rules.judges)
        same = [judge for judge in panel if last and judge.name == last.speaker]
        if same and (stays or len(panel) == 1):
            return same[0]
        others = [judge for judge in panel if judge not in same]
        spoken = [sum(turn.speaker == judge.name for turn in turns) for judge in others]
        return rng.choices(others, [1 / (1 + count) ** 2 for count in spoken])[0]
