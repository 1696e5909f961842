import numpy as np
import pytest

from dialcli.methods.parl import sac
from dialcli.methods.parl.method import Parl

SIZES = [4, 2]


def errands(number, act, at_random):
    """Two steps. A cue says which first action pays at once; the second dimension pays only a step later."""
    cue = np.random.default_rng(number).integers(2, size=40)
    first = np.column_stack([cue, 0 * cue, 0 * cue])
    chosen = sac.intervals(actions := act(first), SIZES)
    second = np.column_stack([cue, 1 + 0 * cue, chosen[:, 1]])
    rewards = (chosen[:, 0] == 3 * cue) - 0.3 * chosen[:, 1], 2.0 * chosen[:, 1]
    columns = (first, second), (actions, act(second)), rewards, (0 * cue, 1 + 0 * cue)
    return sac.Steps(*(np.stack(pair, axis=1).reshape(80, *pair[0].shape[1:]) for pair in columns))


def learn(folder, wave=errands, **settings):
    method = sac.SoftActorCritic(
        Parl(**{"steps": 1200, "random_steps": 400, "batch": 64, "target_rate": 0.05} | settings)
    )
    return method.learn(sac.Environment(SIZES, 80, wave), 0, "cpu", folder / "checkpoint.safetensors")


def choices(networks):
    return sac.intervals(networks.act(np.array([[0, 0, 0], [1, 0, 0]])), SIZES).tolist()


@pytest.mark.parametrize("tuned", [True, False])
def test_it_finds_the_known_optimum_which_takes_foresight(tmp_path, tuned):
    networks, curves = learn(tmp_path, tunes_temperature=tuned, discount=0.9, entropy=-1)
    assert choices(networks) == [[0, 1], [3, 1]]
    assert curves["reward"][0][1] < 0.8 and curves["reward"][-1][1] > 1.1
    temperatures = [value for _, value in curves["temperature"]]
    assert (temperatures[-1] < 0.8 * temperatures[0]) if tuned else (set(temperatures) == {0.2})


def test_with_no_foresight_it_takes_what_pays_at_once(tmp_path):
    assert choices(learn(tmp_path, discount=0, updates_a_step=1)[0]) == [[0, 0], [3, 0]]


def test_a_killed_training_ends_as_an_unbroken_one(tmp_path):
    stored, settings = {}, {"steps": 720, "updates_a_step": 1}

    def kept(number, act, at_random):
        if number == 7 and "killed" not in stored:
            stored["killed"] = True
            raise KeyboardInterrupt
        return stored.setdefault(number, errands(number, act, at_random))

    with pytest.raises(KeyboardInterrupt):
        learn(tmp_path / "broken", kept, **settings)
    assert learn(tmp_path / "broken", kept, **settings)[1] == learn(tmp_path / "whole", **settings)[1]


def test_intervals_cover_the_edges():
    assert sac.intervals(np.array([[-1, 1], [-0.5, 0], [0.99, -0.01]]), SIZES).tolist() == [[0, 1], [1, 1], [3, 0]]
