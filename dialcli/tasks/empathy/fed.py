"""FED's method (Mehri and Eskenazi, 2020): a reply is as good as the reactions that a model expects to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from dialcli.dialogue import State
from dialcli.methods.parl.user_simulator import UserSimulator
from dialcli.workspace.caches import OutputStore

REPORTED = (
    *("engaging", "semantically_appropriate", "specific", "relevant", "correct", "understandable", "fluent"),
    *("coherent", "consistent", "diverse", "likeable"),
)
"""The qualities of the PARL paper's Table 1."""


@dataclass(frozen=True)
class Fed:
    """FED scores a reply by how likely the simulated user's model finds pleased and displeased follow-ups."""

    user: UserSimulator
    outputs: OutputStore

    def scores(self, replied: State, qualities: Sequence[str] = REPORTED) -> dict[str, float]:
        """Return the negative log-likelihood of displeased follow-ups, less that of pleased ones. Higher is better."""
        model, messages = self.user.model, self.user.messages(replied)
        known = {quality: self.user.task.follow_ups[quality] for quality in qualities}
        lines = [line for each in known.values() for line in (*each.pleased, *each.displeased)]
        found = self.outputs.remembered(
            "nll", (model.key, messages, lines), list[float], lambda: model.nll(messages, lines)
        )
        nll = dict(zip(lines, found, strict=True)).__getitem__
        return {name: fmean(map(nll, its.displeased)) - fmean(map(nll, its.pleased)) for name, its in known.items()}
