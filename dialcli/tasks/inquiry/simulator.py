"""An agent argues a held-out case with simulated counsel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.data.features.segmentation import Topic
from dialcli.dialogue import Dialogue, Move, State, Turn
from dialcli.evaluation.report import Simulation
from dialcli.evaluation.simulation import StoredSpeaker
from dialcli.tasks.inquiry.counsel_simulator import CounselSimulator
from dialcli.taskspec.task import Task


@dataclass(frozen=True)
class Simulator:
    """A simulator plays an agent against simulated counsel for a fixed number of rounds."""

    task: Task
    loader: Loader
    partner_model: LanguageModel | None
    rounds: int
    seed: int

    def argue(
        self, agent: StoredSpeaker, dialogue: Dialogue, topics: Sequence[Topic], advance: Callable[[float], None]
    ) -> Simulation:
        """Play one case from counsel's real opening. Counsel's answers are stored, and `advance` counts the rounds."""
        counsel = CounselSimulator(dialogue, topics, self.task, self.loader.embedder, self.partner_model)
        key = (
            dialogue.turns,
            self.task.key,
            self.partner_model and self.partner_model.key,
            self.seed,
            self.loader.embedder.encoder.key,
        )
        turns, moves = [Turn("partner", counsel.opening)], list[Move]()
        for _ in range(self.rounds):
            if moves:
                state = State(dialogue.context, tuple(turns))
                answer = partial(counsel.answer, state, self.seed)
                turns.append(Turn("partner", self.loader.outputs.remembered("answer", (key, state), str, answer)))
            moves.append(agent.respond(State(dialogue.context, tuple(turns))))
            turns.append(Turn("agent", moves[-1].text))
            advance(1)
        return Simulation(agent.name, dialogue, tuple(turns), moves)
