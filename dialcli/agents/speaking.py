"""The agent that speaks: it hears the answer, plans an act, has candidates written, guards them and ranks the rest."""

import random
from dataclasses import dataclass, replace
from itertools import islice

from dialcli.agents.agenda import next_point, variety
from dialcli.agents.examples import Examples
from dialcli.agents.guards import Guards
from dialcli.agents.pressing import Presser
from dialcli.agents.writing import Brief, drafts
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Choice, Move, Ranker, State
from dialcli.experience.embeddings import Embedder
from dialcli.experience.labeller import Moment, SmallLabeller
from dialcli.files import digest
from dialcli.methods.planner import Plan, Planner
from dialcli.tasks import Task

_BATCHES = 2
_TURNS_A_POINT = 2


@dataclass(frozen=True)
class Speaker:
    task: Task
    model: LanguageModel
    embedder: Embedder
    ranker: Ranker
    planner: Planner | None = None
    labeller: SmallLabeller | None = None
    """Reads the agent's last turns for the planner."""
    presser: Presser | None = None
    examples: Examples | None = None
    varies: bool = True
    candidates: int = 8
    seed: int = 0

    def respond(self, state: State) -> Move:
        heard = self.presser.hear(state) if self.presser else None
        if self.presser and heard and (pressing := self.presser.press(state, heard)):
            return pressing
        chance = random.Random(digest(state, self.seed))
        plan = self._plan(state, chance)
        move = self._say(state, self._brief(state, plan, chance), chance)
        if plan:
            move = replace(move, act=plan.act, appraisal=plan.appraisal, q_values=plan.q_values)
        if heard:
            move = replace(move, text=f"{self.task.pressing.moving_on} {move.text}", heard=heard.fault)
        return move

    def _plan(self, state: State, chance: random.Random) -> Plan | None:
        if not (self.planner and self.labeller):
            return None
        own = [number for number, turn in enumerate(state.history) if turn.role == "agent"]
        recent = self.labeller.label([Moment.at(state.history, number) for number in own[-1:]])
        # Whether the answer strayed has been heard already, and is not left to chance.
        return self.planner.plan(state, next(iter(recent), None), chance, {self.task.pressing.evasive.appraisal})

    def _brief(self, state: State, plan: Plan | None, chance: random.Random) -> Brief:
        if plan is None:
            return Brief()
        turning = self.task.repertoire.acts[plan.act].states_facts or plan.appraisal in self.task.repertoire.turning
        # An agent that only follows up never leaves its first topic.
        overdue = len(state.agent_texts) % _TURNS_A_POINT == _TURNS_A_POINT - 1
        point = next_point(state, self.embedder, chance) if turning or overdue else None
        return Brief(plan.act, point, self.examples.of(plan.act, state, chance) if self.examples else ())

    def _say(self, state: State, brief: Brief, chance: random.Random) -> Move:
        guards = Guards(state, self.task, brief)
        rejected: dict[str, str] = {}
        for written in islice(drafts(state, brief, self.task, self.model, self.candidates, chance), _BATCHES):
            vectors = self.embedder.embed([*written, *guards.texts])
            rejected |= {text: fault for text in written if (fault := guards.fault(text, written[text], vectors))}
            if survivors := tuple(text for text in written if text not in rejected):
                scores = dict(zip(survivors, self.ranker.score([Choice(state, survivors)])[0], strict=True))
                bonus = (
                    dict(zip(survivors, variety(state, survivors, self.embedder), strict=True)) if self.varies else {}
                )
                best = max(survivors, key=lambda text: scores[text] + bonus.get(text, 0))
                sources = (brief.point,) if brief.point else ()
                return Move(
                    best, opener=written[best], scores=scores, variety=bonus, rejected=rejected, sources=sources
                )
        return Move(self._stock(state, brief.act), rejected=rejected)

    def _stock(self, state: State, act: str | None) -> str:
        acts, said = self.task.repertoire.acts, {turn.text for turn in state.history}
        lines = [acts[name].stock for name in ([act] if act else []) + list(acts)]
        return next((line for line in lines if line not in said), lines[0])
