"""Whatever learns. A method is one module and one line here."""

from importlib import import_module
from typing import TYPE_CHECKING

from dialcli.errors import unknown

if TYPE_CHECKING:
    from dialcli.methods.method import Method

# By name, so that listing the methods does not load torch.
METHODS = {
    "rol": "RewardOnTheLine",
    "ddqn": "DoubleDQN",
    "cql": "ConservativeQLearning",
    "bc": "BehaviourCloning",
    "ppo": "ProximalPolicyOptimisation",
    "gochat": "GoChat",
    "dual": "DualHierarchical",
    "parl": "PromptsAsActions",
    "sft": "SupervisedFineTuning",
    "varmi": "Varmi",
    "archer": "Archer",
}
VOICES = ("sft", "varmi", "archer")
"""The methods that give nothing but a tuned language model."""
NEEDING_ACTS = ("dual", "varmi", "archer")
"""The methods that learn from labelled turns."""
BASELINES = ("similarity", "random")
"""Rankers that need no training."""
BENCH = "bench"
PLAIN_SPEAKERS = ("vanilla", "rephrase")
FEWSHOT = "fewshot"
PROMPTED = (*PLAIN_SPEAKERS, FEWSHOT)
"""Speakers with no planner and no ranker."""
REAL_PLANS = ("rates", "observed")
"""What a planner is compared with: acts drawn at the real agent's rates, and the acts that it really chose."""
RULES = "rules"
"""The player that a game brings itself; or prompts as the mood calls for them."""
FIXED = "fixed"
"""The best fixed prompt; `fixed:ACT` is that one."""
RESERVED = (BENCH, RULES, FIXED, *PROMPTED, *BASELINES, *REAL_PLANS)
"""No run may take these names."""


def method_type(name: str) -> "type[Method]":
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    method: type[Method] = getattr(import_module(f"{__name__}.{name}"), METHODS[name])
    return method
