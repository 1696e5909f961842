"""A user's own ranker. Its run holds no code, and opens without its class."""

from pathlib import Path
from types import MemberDescriptorType

import msgspec
import torch

from dialcli.data.features.embeddings import Embedder
from dialcli.errors import DialError, UsageError
from dialcli.methods.base import Method
from dialcli.methods.loop import Weights
from dialcli.methods.rankers.base import RankingMethod
from dialcli.methods.rankers.model import RankingModel, Scorer
from dialcli.taskspec.task import Task
from dialcli_kernels.ensemble import Ensemble

_PROBES = 64


class SavedRanker(msgspec.Struct, frozen=True):
    """This stands in for a user's class when its run is opened. The class's other settings shaped only the training."""

    score_weights: list[float]

    def scorer(self, weights: Weights, device: str) -> Scorer:
        """Return the function that scores a batch with a snapshot's weights."""
        ensemble, mix = Ensemble.from_weights(weights).to(device), torch.tensor(self.score_weights, device=device)
        return lambda batch: ensemble(batch.states, batch.actions) @ mix

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> RankingModel:
        """Read the run's model."""
        return RankingModel.load(folder, task, self.scorer, embedder, device)


def require_ranker(method: object) -> None:
    """Raise unless this is a class that can be trained, and whose run can be opened without it."""
    if not (isinstance(method, type) and issubclass(method, RankingMethod)):
        raise UsageError(
            f"{method!r} is no method. Give a name such as 'rol', or a subclass of RankingMethod. "
            "Give the class itself, and its settings in `settings`."
        )
    if method.loss is RankingMethod.loss and method.learn_from is RankingMethod.learn_from:
        raise DialError(f"{method.__name__} has no loss. Give it a method `loss(self, step)`.")
    if bare := [
        name for name in method.__struct_fields__ if not isinstance(getattr(method, name), MemberDescriptorType)
    ]:
        raise DialError(
            f"{method.__name__} sets `{bare[0]}` without a type, so `settings` could not change it. "
            f"Annotate it, as in `{bare[0]}: int = ...`."
        )
    if changed := [name for name in ("scorer", "load") if getattr(method, name) is not getattr(RankingMethod, name)]:
        raise DialError(
            f"{method.__name__} has its own `{changed[0]}`, so its run could not be opened without it. "
            "Subclass RankingMethod, and give `loss`, `heads` and `score`."
        )


def score_weights(method: Method) -> list[float]:
    """Return the weight of each head in a ranker's score, or raise if the score is no weighted sum."""
    assert isinstance(method, RankingMethod)
    weights = method.score(torch.eye(method.heads))
    probes = 10 * torch.randn(3, _PROBES, 5, method.heads, generator=torch.Generator().manual_seed(0))
    scores = method.score(probes)
    if (
        weights.shape != (method.heads,)
        or scores.shape != probes.shape[:-1]
        or not scores.allclose(probes @ weights, atol=1e-3)
    ):
        raise DialError(
            f"The score of {type(method).__name__} is no weighted sum of its heads, so its run could not be opened "
            "without it. Train one more head to give that score, and return that head."
        )
    return weights.tolist()
