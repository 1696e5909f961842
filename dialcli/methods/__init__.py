"""Whatever learns. A method is one module and one line here."""

from importlib import import_module
from typing import TYPE_CHECKING

from dialcli.errors import unknown

if TYPE_CHECKING:
    from dialcli.methods.ranking import RankingMethod

# By name, so that listing the methods does not load torch.
METHODS = {
    "rol": "RewardOnTheLine",
    "ddqn": "DoubleDQN",
    "cql": "ConservativeQLearning",
    "bc": "BehaviourCloning",
}
BASELINES = ("similarity", "random")
"""Rankers that need no training. No run may take their names."""


def method_type(name: str) -> "type[RankingMethod]":
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    method: type[RankingMethod] = getattr(import_module(f"{__name__}.{name}"), METHODS[name])
    return method
