"""The training of `train rol`, beside plain PyTorch on the same transitions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.speed.ensembles import Problem, Sizes, disagreement, matrix_peak, train_plain
from benchmarks.speed.timing import in_turns
from dialcli.data.env import env_of
from dialcli.data.features.embeddings import Embedder
from dialcli.data.transitions import Transitions
from dialcli.dialogue import Dialogue
from dialcli.methods.rankers.batches import InputTable, fit_scales
from dialcli.methods.rankers.rol import RewardOnTheLine
from dialcli.taskspec.loading import load_task
from dialcli_kernels.ensemble import Ensemble

_STEPS = 200
_STEPS_TO_AGREE = 20


def transitions_of(dialogues: Sequence[Dialogue], embedder: Embedder) -> Transitions:
    env = env_of(load_task("court"))
    return env.transitions(
        dialogues, {}, env.fit_features(dialogues), embedder, RewardOnTheLine().transition_settings, 0
    )


def compare(transitions: Transitions) -> dict[str, float]:
    scales = fit_scales(transitions.inputs)
    whole = InputTable(transitions.inputs, "cpu", scales).batch(slice(None))
    rewards, following = torch.from_numpy(transitions.rewards).float(), torch.from_numpy(transitions.following)
    problem, sizes = Problem(whole.states, whole.actions, whole.mask, rewards, following), Sizes(steps=_STEPS)

    def ours(sizes: Sizes) -> Ensemble:
        method = RewardOnTheLine(steps=sizes.steps, dropout=sizes.dropout, anneal=False)
        with TemporaryDirectory() as folder:
            return Ensemble.from_weights(method.learn_from(transitions, scales, 0, "cpu", Path(folder) / "run")[-1])

    # Dropout draws other numbers in each.
    short = replace(sizes, steps=_STEPS_TO_AGREE, dropout=0)
    apart = disagreement(ours(short), train_plain(problem, short), problem)
    baseline, tuned = in_turns(lambda: train_plain(problem, sizes), lambda: ours(sizes))
    return {
        "ratio": baseline / tuned,
        "baseline": _STEPS / baseline,
        "tuned": _STEPS / tuned,
        "disagreement": apart,
        "share_of_peak": problem.operations(sizes) / tuned / matrix_peak("cpu", 2048),
    }
