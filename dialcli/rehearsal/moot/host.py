"""Makes the bench's turn: it hears the answer, chooses the point and the judge, plans the act, and words it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dialcli.agents.kind import AgentOptions
from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.data.labels.linear import Moment, SmallLabeller
from dialcli.dialogue import Agent, Move, State
from dialcli.files import digest
from dialcli.rehearsal.answers import Answer
from dialcli.rehearsal.moot.agenda import Agenda, AgendaStep
from dialcli.rehearsal.moot.wording import Candidates, sources_of
from dialcli.rehearsal.moot.writer import Writer
from dialcli.rehearsal.record import Entry, Point, Setup, state_of
from dialcli.tasks.inquiry.answer_classifier import Heard
from dialcli.tasks.inquiry.speaker import Leaning, Speaker, planned
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.moot import Heat, Judge


@dataclass(frozen=True)
class Host:
    """A host runs the bench of a hearing. An agent that has no planner or ranker speaks for itself."""

    setup: Setup
    task: InquiryTask
    agent: Agent
    agenda: Agenda
    labeller: SmallLabeller
    writer: Writer | None

    @classmethod
    def load(cls, setup: Setup, loader: Loader, open_llm: Callable[[], LanguageModel]) -> "Host":
        """Load the agent, the agenda's models and the shipped labeller. A language model is opened only to write."""
        rules, task, briefed = setup.rules, InquiryTask.of(loader.task(setup.rules.task)), bool(setup.matter.issues)
        # A corpus may hold the real argument of these briefs, under a name that nothing here would recognise.
        examples, writes = rules.improvises and not briefed, rules.improvises or not briefed
        agent = loader.speaker(
            rules.agent, task, AgentOptions(open_llm, rules.seed, with_examples=examples, writes=writes)
        )
        model = agent.model if isinstance(agent, Speaker) and briefed else None
        writer = Writer(setup, task, model, loader.entailment) if model else None
        agenda = Agenda(setup, task, loader.embedder, loader.entailment)
        return cls(setup, task, agent, agenda, SmallLabeller.shipped(task, loader.embedder), writer)

    @property
    def speaker(self) -> Speaker | None:
        """Return the agent, if it plans and ranks."""
        return self.agent if isinstance(self.agent, Speaker) else None

    def respond(self, turns: Sequence[Entry]) -> tuple[Entry, Entry]:
        """Return the last answer with the label and issues that were read from it, and the next question."""
        state = state_of(self.setup.matter, turns)
        question = self._question(state, turns, random.Random(digest("host", state, self.setup.rules.seed)))
        label = self.labeller.label([Moment.at(state.history, len(turns) - 2)])[0].answer if turns[1:] else None
        return replace(turns[-1], label=label, issues=self.agenda.spoken_of(turns[-1].text)), question

    def written(self, state: State, point: Point | None, leaning: Leaning, *, follows_up: bool) -> Move:
        """Return the model's own question about a point. Its text is empty if there is none that may be asked."""
        if not (self.writer and self.speaker and point) or (point.stance == "asked" and not follows_up):
            return Move("")
        plan = self.speaker.plan_among(state, leaning, self.task.moot.writing.acts)
        return planned(self.writer.write(state, point, plan.act if plan else None, follows_up=follows_up), plan)

    def quoted(self, state: State, point: Point, ready: Candidates, leaning: Leaning) -> Move:
        """Return the best of the ready turns for a point, with the sources that it rests on."""
        if not self.speaker:
            return self.agent.respond(state)
        move = Move(ready[""][0]) if "" in ready else self.speaker.pick(state, leaning, ready)
        return replace(move, sources=sources_of(move.text, point))

    def _question(self, state: State, turns: Sequence[Entry], rng: random.Random) -> Entry:
        last, speaker = turns[-2] if turns[1:] else None, self.speaker
        heard = self._heard(state, last)
        if last and (pressing := self._pressed(state, heard, last, turns[-1], rng)):
            return Entry("agent", pressing.text, 0, last.speaker, pressing, last.issues)
        step = self.agenda.next(turns, rng)
        judge = self._judge(last, step.follows_up and rng.random() < self._heat.stays, turns, rng)
        leaning = {act: judge.leaning.get(act, 1) * self._heat.leaning.get(act, 1) for act in self.task.repertoire.acts}
        move, step = self._worded(state, turns, step, leaning)
        move = speaker.moving_on(move, heard) if speaker else move
        issues = self.agenda.spoken_of(move.text) if step.issue is None else (step.issue,)
        point = step.point.source.quote if step.point and (step.point.sources or step.point.stance == "asked") else ""
        return Entry("agent", move.text, 0, judge.name, move, issues, point=point, follows_up=step.follows_up)

    def _worded(
        self, state: State, turns: Sequence[Entry], step: AgendaStep, leaning: Leaning
    ) -> tuple[Move, AgendaStep]:
        """Return the question with the step that it took: a model that writes follows up on the last point itself."""
        if not self.speaker:
            return self.agent.respond(state), AgendaStep()
        own = self.agenda.last_point(turns) if step.follows_up else step
        if (written := self.written(state, own.point, leaning, follows_up=step.follows_up)).text:
            return written, own
        if step.point:
            return replace(self.quoted(state, step.point, step.ready, leaning), rejected=written.rejected), step
        return self.speaker.write(state, leaning, {}), step

    def _heard(self, state: State, last: Entry | None) -> Heard | None:
        presser = self.speaker.presser if self.speaker else None
        # The contradiction may have been none, and then counsel's explanation would sound like a dodge.
        explaining = last and last.move and last.move.heard == "contradiction"
        return presser.hear(state, self._heat.doubt) if presser and self._heat.presses and not explaining else None

    def _pressed(
        self, state: State, heard: Heard | None, last: Entry, answer: Entry, rng: random.Random
    ) -> Move | None:
        presser, sources = self.speaker.presser if self.speaker else None, last.move.sources if last.move else ()
        if presser and heard:
            move = presser.press(state, heard, self._heat.presses)
            return move and replace(move, sources=() if heard.fault == "contradiction" else sources)
        may_demand = self._heat.demands_yes_or_no and last.move and not last.move.pressing
        if may_demand and Answer(last, answer, None, self.task).lacks_yes_or_no:
            press = self.task.pressing.evasive
            return Move(rng.choice(self.task.moot.demands), press.act, press.appraisal, pressing=True, sources=sources)
        return None

    @property
    def _heat(self) -> Heat:
        return self.task.moot.heats[self.setup.rules.heat]

    def _judge(self, last: Entry | None, stays: bool, turns: Sequence[Entry], rng: random.Random) -> Judge:
        panel = self.task.panel_of(self.setup.rules.judges)
        same = [judge for judge in panel if last and judge.name == last.speaker]
        if same and (stays or len(panel) == 1):
            return same[0]
        others = [judge for judge in panel if judge not in same]
        spoken = [sum(turn.speaker == judge.name for turn in turns) for judge in others]
        return rng.choices(others, [1 / (1 + count) ** 2 for count in spoken])[0]
