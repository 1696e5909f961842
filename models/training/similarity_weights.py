"""Fit the weights of the `similarity` baseline on a workspace's validation cases, and print them.

python -m models.training.similarity_weights WORKSPACE
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dialcli.agents.baseline_rankers import SIMILARITY_WEIGHTS, SimilarityRanker
from dialcli.agents.loading import Loader
from dialcli.data.decisions import decisions
from dialcli.data.pools import argument_pools
from dialcli.workspace import Workspace


def main(folder: str) -> None:
    workspace = Workspace(Path(folder))
    corpus = workspace.corpora.get(None)
    ranker = Loader(workspace, corpus.name, None, corpus.sources).ranker("similarity")
    assert isinstance(ranker, SimilarityRanker)
    episodes = [decisions(each, ranker.task) for each in workspace.corpora.read(corpus, corpus.select("validation"))]
    pools = [pool for episode in episodes for seed in range(3) for pool in argument_pools(episode, seed=seed)]
    measures = np.concatenate([values for _, values in ranker.measures([pool.choice for pool in pools])])
    is_real = np.eye(measures.shape[1], dtype=bool)[[pool.answer for pool in pools]]
    leads = measures[is_real][:, None] - measures[~is_real].reshape(len(pools), -1, measures.shape[2])

    def smooth_misses(weights: np.ndarray) -> float:
        return -float(expit(leads @ weights / np.linalg.norm(weights) * 100).prod(axis=1).mean())

    # The weights are free of sign, and fitted to the hit rate itself: the baseline at its best.
    start = np.outer([1, 2, 2], [0.5, *0.6 ** np.arange(SIMILARITY_WEIGHTS.shape[1] - 1)])
    start[0, 0] = 0
    fitted = minimize(smooth_misses, start.ravel(), method="L-BFGS-B").x
    fitted = (fitted / fitted[1]).round(2)
    print(fitted.reshape(SIMILARITY_WEIGHTS.shape).tolist())
    for name, weights in {"start": start.ravel(), "in use": SIMILARITY_WEIGHTS.ravel(), "fitted": fitted}.items():
        print(f"hit_at_1 on validation, {name}: {(leads @ weights > 0).all(axis=1).mean():.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
