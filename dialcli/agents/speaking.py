"""An agent that speaks: the language model writes candidates, and a ranker picks one."""

from dataclasses import dataclass

from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Choice, Move, Ranker, State
from dialcli.errors import DialError
from dialcli.experience.generation import write_candidates
from dialcli.files import digest
from dialcli.tasks import Task


@dataclass(frozen=True)
class RankingAgent:
    task: Task
    model: LanguageModel
    ranker: Ranker
    candidates: int = 8
    seed: int = 0

    def respond(self, state: State) -> Move:
        written = write_candidates(state, self.task, self.model, self.candidates, digest(state, self.seed))
        if not written:
            raise DialError(f"{self.model.name} wrote no whole sentence. Choose another --llm.")
        scores = dict(zip(written, self.ranker.score([Choice(state, tuple(written))])[0], strict=True))
        return Move(max(written, key=scores.__getitem__), scores)
