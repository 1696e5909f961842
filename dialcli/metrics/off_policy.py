"""What a policy would have earned, from what was logged."""

import numpy as np

_HEAVIEST_WEIGHT = 50


def doubly_robust(
    policy: np.ndarray, logged: np.ndarray, rewards: np.ndarray, propensities: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """Return the doubly robust estimate of the policy's reward in each state.

    It is unbiased if either `propensities` or `expected` is right, apart from the cap on importance weights.
    `policy`, `propensities` and `expected` are [state, action].
    """
    rows = np.arange(len(logged))
    weights = np.minimum(policy[rows, logged] / np.maximum(propensities[rows, logged], 1e-9), _HEAVIEST_WEIGHT)
    return (policy * expected).sum(axis=1) + weights * (rewards - expected[rows, logged])
