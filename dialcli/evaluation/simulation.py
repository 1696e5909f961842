"""Agents argue held-out cases with a simulated partner. Every turn is stored as it is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import NO_CUE, Agent, Cue, Dialogue, Move, State, Turn
from dialcli.experience.topics import Topic
from dialcli.partners.attorney import Attorney
from dialcli.tasks import Task
from dialcli.workspace.caches import OutputStore


@dataclass(frozen=True)
class Simulation:
    agent: str
    dialogue: Dialogue
    turns: tuple[Turn, ...]
    """The partner's opening, and then each side in turn."""
    moves: list[Move]


@dataclass
class StoredSpeaker:
    """An agent that says anything only once: after that its turn comes from the workspace."""

    name: str
    key: object
    load: Callable[[], Agent]
    outputs: OutputStore

    @classmethod
    def named(cls, name: str, task: Task, model: LanguageModel, loader: Loader, seed: int) -> "StoredSpeaker":
        load = partial(loader.speaker, name, task, model, seed)
        return cls(name, (loader.key(name, task, model), seed), load, loader.outputs)

    def respond(self, state: State, cue: Cue = NO_CUE) -> Move:
        return self.outputs.remembered("move", (self.key, state), Move, lambda: self._agent.respond(state))

    @cached_property
    def _agent(self) -> Agent:
        """Not loaded while every turn is stored."""
        return self.load()


@dataclass(frozen=True)
class Stage:
    task: Task
    loader: Loader
    partner_model: LanguageModel | None
    rounds: int
    seed: int

    def argue(
        self, agent: StoredSpeaker, dialogue: Dialogue, topics: Sequence[Topic], advance: Callable[[float], None]
    ) -> Simulation:
        attorney = Attorney(dialogue, topics, self.task, self.loader.embedder, self.partner_model)
        key = (
            dialogue.turns,
            self.task.key,
            self.partner_model and self.partner_model.key,
            self.seed,
            self.loader.embedder.encoder.key,
        )
        turns, moves = [Turn("partner", attorney.opening)], list[Move]()
        for _ in range(self.rounds):
            if moves:
                state = State(dialogue.context, tuple(turns))
                answer = partial(attorney.answer, state, self.seed)
                turns.append(Turn("partner", self.loader.outputs.remembered("answer", (key, state), str, answer)))
            moves.append(agent.respond(State(dialogue.context, tuple(turns))))
            turns.append(Turn("agent", moves[-1].text))
            advance(1)
        return Simulation(agent.name, dialogue, tuple(turns), moves)
