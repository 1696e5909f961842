"""The agent that speaks: it hears the answer, plans an act, has candidates written, guards them and ranks the rest."""

import random
from dataclasses import dataclass, replace
from itertools import islice

from dialcli.backends.llm import LanguageModel
from dialcli.data.features.embeddings import Embedder
from dialcli.data.labels.labelling import Labeller
from dialcli.data.labels.linear import Moment
from dialcli.dialogue import NO_CUE, Choice, Cue, Move, Plan, Ranker, State
from dialcli.files import digest
from dialcli.methods.dual.planner import Planner
from dialcli.tasks.inquiry.diversity import next_point, variety
from dialcli.tasks.inquiry.drafting import Intent, drafts
from dialcli.tasks.inquiry.examples import Examples
from dialcli.tasks.inquiry.guards import CandidateGuards
from dialcli.tasks.inquiry.pressing import Presser
from dialcli.taskspec.inquiry import InquiryTask

_BATCHES = 2
_TURNS_A_POINT = 2
_DRAWN_ON = 0.6


@dataclass(frozen=True)
class Speaker:
    """A speaker plans an act, has a language model write candidates, and ranks those that pass the guards."""

    task: InquiryTask
    model: LanguageModel
    embedder: Embedder
    ranker: Ranker
    planner: Planner | None = None
    labeller: Labeller | None = None
    """Reads the agent's last turns for the planner."""
    presser: Presser | None = None
    examples: Examples | None = None
    varies: bool = True
    candidates: int = 8
    seed: int = 0

    def respond(self, state: State, cue: Cue = NO_CUE) -> Move:
        """Press on a faulty answer, or else return the best turn for the planned act, with a ready one as fallback."""
        heard = self.presser.hear(state, cue.doubt) if self.presser and cue.presses != 0 else None
        if self.presser and heard and (pressing := self.presser.press(state, heard, cue.presses)):
            return pressing
        rng = random.Random(digest(state, self.seed))
        plan = self._plan(state, cue, rng)
        intent = self._intent(state, plan, cue, rng)
        offered = cue.offered.get(intent.act or "", ())
        move = self._write(state, intent, offered, rng) if cue.lead or not cue.ready else Move("")
        if not move.text:
            move = replace(self._ready(state, intent.act, cue), rejected=move.rejected)
        elif cue.lead:
            move = replace(move, text=f"{cue.lead} {move.text}")
        if cue.ready or (cue.sources and self._draws_on(move.text, cue.note)):
            move = replace(move, sources=cue.sources)
        if plan:
            move = replace(move, act=plan.act, appraisal=plan.appraisal, q_values=plan.q_values)
        if heard:
            move = replace(move, text=f"{self.task.pressing.moving_on} {move.text}", heard=heard.fault)
        return move

    def _plan(self, state: State, cue: Cue, rng: random.Random) -> Plan | None:
        if not (self.planner and self.labeller):
            return None
        own = [number for number, turn in enumerate(state.history) if turn.role == "agent"]
        recent = self.labeller.label([Moment.at(state.history, number) for number in own[-1:]])
        barred = [act for act in self.task.repertoire.acts if cue.ready and act not in cue.ready]
        # Whether the answer strayed has been heard already, and is not left to chance.
        leaning = {**cue.leaning, **dict.fromkeys([*barred, self.task.pressing.evasive.appraisal], 0)}
        return self.planner.plan(state, next(iter(recent), None), rng, leaning)

    def _intent(self, state: State, plan: Plan | None, cue: Cue, rng: random.Random) -> Intent:
        if plan is None:
            return Intent()
        examples = self.examples.of if self.examples else lambda *_: ()
        if cue.ready or cue.note:
            return Intent(plan.act, cue.note or None, examples(plan.act, state, rng), cue.lead, cue.quotation)
        turning = self.task.repertoire.acts[plan.act].states_facts or plan.appraisal in self.task.repertoire.turning
        # An agent that only follows up never leaves its first topic.
        overdue = len(state.agent_texts) % _TURNS_A_POINT == _TURNS_A_POINT - 1
        point = next_point(state, self.embedder, rng) if turning or overdue else None
        return Intent(plan.act, point, examples(plan.act, state, rng))

    def _write(self, state: State, intent: Intent, offered: tuple[str, ...], rng: random.Random) -> Move:
        """Its text is empty if no candidate passed the guards."""
        guards = CandidateGuards(state, self.task, intent)
        rejected: dict[str, str] = {}
        for drafted in islice(drafts(state, intent, self.task, self.model, self.candidates, rng), _BATCHES):
            written = drafted | dict.fromkeys(offered, "")
            vectors = self.embedder.embed([*written, *guards.texts])
            rejected |= {text: fault for text in written if (fault := guards.fault(text, written[text], vectors))}
            if survivors := tuple(text for text in written if text not in rejected):
                move = self._best(state, survivors)
                return replace(move, opener=written[move.text], rejected=rejected, focus=intent.point)
        return Move("", rejected=rejected)

    def _best(self, state: State, texts: tuple[str, ...]) -> Move:
        scores = dict(zip(texts, self.ranker.score([Choice(state, texts)])[0], strict=True))
        bonus = dict(zip(texts, variety(state, texts, self.embedder), strict=True)) if self.varies else {}
        return Move(max(texts, key=lambda text: scores[text] + bonus.get(text, 0)), scores=scores, variety=bonus)

    def _ready(self, state: State, act: str | None, cue: Cue) -> Move:
        if not cue.ready:
            return Move(self.stock(state, act))
        return self._best(state, cue.ready.get(act or "") or next(iter(cue.ready.values())))

    def _draws_on(self, text: str, note: str) -> bool:
        """A model may ignore its note, and then the note's page would be a false credit."""
        said, noted = self.embedder.embed([text, note]).of([text, note])
        return bool(said @ noted > _DRAWN_ON)

    def stock(self, state: State, act: str | None) -> str:
        """Return a stock line that has not been said, preferably that of `act`. If all have been, repeat the first."""
        acts, said = self.task.repertoire.acts, {turn.text for turn in state.history}
        lines = [acts[name].stock for name in ([act] if act else []) + list(acts)]
        lines = [*filter(None, lines), *self.task.prompt.stock] or [self.task.moot.closing]
        return next((line for line in lines if line not in said), lines[0])
