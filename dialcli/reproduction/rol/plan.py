"""What is trained on what: the size of a reproduction, and the settings of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dialcli.backends.encoder import DEFAULT_ENCODER
from dialcli.data.env import env_of
from dialcli.errors import DialError
from dialcli.methods.config import configure
from dialcli.methods.rankers.base import RankingMethod
from dialcli.methods.registry import RANKERS
from dialcli.taskspec.task import Task
from dialcli.workspace.entries import Corpus

UNCALIBRATED, PLACEBO, AS_PUBLISHED = "rol-uncalibrated", "rol-placebo", "rol-paper"
PLACEBO_LINE = 0.5, 0.5
SHIFTS = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)
"""Beta, in the shift experiment."""
_QUICK_DOMAINS = 3
_QUICK_STEPS = 200


@dataclass(frozen=True)
class RolPlan:
    """A plan sets the domains, methods, seeds, learning rates and sizes of a reproduction of Reward-on-the-Line."""

    quick: bool
    domains: list[str]
    """Each is trained on in turn. The first serves the grid search."""
    methods: list[str]
    seeds: int
    rates: tuple[float, ...]
    """The grid, in multiples of a method's own learning rate. The first wins a tie."""
    steps: int | None
    """None for each method's own."""
    most_training: int | None
    most_held_out: int | None
    """Dialogues: of a training domain, and of each held-out set."""

    @classmethod
    def of(
        cls, corpus: Corpus, task: Task, *, quick: bool, domains: Sequence[str], seeds: int | None, steps: int | None
    ) -> "RolPlan":
        """Return the quick or the full plan for a corpus, with any domains, seeds and steps that were asked for."""
        enough = env_of(task).enough_dialogues
        chosen = _domains(corpus, domains, enough // 2, _QUICK_DOMAINS if quick else None)
        methods = list(RANKERS)
        if quick:
            return cls(True, chosen, methods, seeds or 2, (1, 3), steps or _QUICK_STEPS, enough * 3 // 2, enough * 2)
        return cls(False, chosen, methods, seeds or 3, (1, 1 / 3, 3), steps, None, None)

    def method(self, name: str, task: Task, *, rate: float = 1, preset: str = "default", **own: Any) -> RankingMethod:
        """Return a method configured for this plan, with `own` as further settings.

        `rate` multiplies its usual learning rate, under the default preset only.
        """
        # One encoder for all rows: encoding a corpus with the paper's BERT would take longer than all the training.
        settings: dict[str, Any] = {"encoder": DEFAULT_ENCODER, **own} | ({"steps": self.steps} if self.steps else {})
        usual = configure(name, "default", {}, task)
        assert isinstance(usual, RankingMethod)
        if preset == "default":
            settings["learning_rate"] = usual.learning_rate * rate
        elif self.quick:
            settings["hidden"] = usual.hidden
        method = configure(name, preset, settings, task)
        assert isinstance(method, RankingMethod)
        return method


def _domains(corpus: Corpus, asked: Sequence[str], fewest: int, most: int | None) -> list[str]:
    if len(corpus.domains) < 2:
        raise DialError(f"{corpus.name} has one domain, and the paper tests on others. Ingest dialogues of a second.")
    sizes = {domain: len(corpus.select("train", [domain])) for domain in asked or corpus.domains}
    if empty := [domain for domain in asked if not sizes[domain]]:
        raise DialError(f"The training split has no case in {', '.join(empty)}. Give --domain another.")
    if asked:
        return list(sizes)
    largest, *others = sorted(sizes, key=lambda domain: -sizes[domain])
    return [largest, *(domain for domain in others if sizes[domain] >= fewest)][:most]
