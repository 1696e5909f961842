"""Measures of a whole simulated dialogue. Rows are unit vectors."""

import numpy as np
from scipy.spatial.distance import jensenshannon

RELEVANCE_WEIGHT = 0.7


def coverage_sum(real: np.ndarray, simulated: np.ndarray) -> float:
    """Return eq. 14: the sum of each simulated row's greatest cosine with a real one.

    It grows with every turn, even one that repeats a topic.
    """
    return float((simulated @ real.T).max(axis=1).sum())


def coverage(real: np.ndarray, simulated: np.ndarray) -> float:
    """Return the recall that the paper describes: how near the simulation came to each real topic, on average."""
    return float((simulated @ real.T).max(axis=0).mean())


def marginal_relevance(turns: np.ndarray, question: np.ndarray) -> np.ndarray:
    """Return each turn's term of eq. 15: its cosine with the question, against its greatest with an earlier turn.

    The score is their mean.
    """
    likeness = turns @ turns.T
    repeated = np.array([likeness[number, :number].max() if number else 0 for number in range(len(turns))])
    return RELEVANCE_WEIGHT * turns @ question - (1 - RELEVANCE_WEIGHT) * repeated


def divergence(counts: np.ndarray, other_counts: np.ndarray) -> float:
    """Return the Jensen-Shannon divergence, base 2: from 0 for the same mix to 1 for no act in common."""
    return float(np.nan_to_num(jensenshannon(counts + 1e-12, other_counts + 1e-12, base=2)) ** 2)
