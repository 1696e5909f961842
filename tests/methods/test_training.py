import pytest

from dialcli.backends.encoder import DEFAULT_ENCODER
from dialcli.dialogue import Choice
from dialcli.errors import DialError
from dialcli.methods import METHODS, ranking, rol
from dialcli.methods.calibration import Calibration
from dialcli.methods.saved import load_model
from dialcli.methods.training import PRESETS, Request, train


def choice(workspace):
    corpus = workspace.corpora.get(None)
    [dialogue] = workspace.corpora.read(corpus, corpus.entries[-1:])
    return Choice(dialogue.state_before(4), tuple(turn.text for turn in dialogue.turns[4:12:2]))


def line(k, r2):
    return Calibration(k, 0.25, r2, 3, {}, 0.5, True, [], {}, [], {})


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", METHODS)
def test_every_method_saves_loads_and_repeats_under_a_seed(trained, monkeypatch, name, preset):
    models, save = [], ranking.RankingModel.save
    monkeypatch.setattr(ranking.RankingModel, "save", lambda model, folder: (models.append(model), save(model, folder)))
    overrides = {"steps": 8, "batch": 16, "encoder": DEFAULT_ENCODER}
    runs = [train(trained, Request(name, None, ["criminal"], None, preset, seed, overrides)) for seed in (0, 0, 1)]
    first, again, other = (load_model(run, trained.embeddings).score([choice(trained)]) for run in runs)
    assert first == again == models[0].score([choice(trained)]) != other
    assert runs[0].name == f"{name}-criminal" + "-paper" * (preset == "paper")
    assert {path.suffix for path in runs[0].folder.iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize(("r2", "overrides", "rounds"), [(0.99, {}, 2), (0.9, {}, 1), (0.9, {"use_poor_fit": True}, 2)])
def test_rol_retrains_on_calibrated_rewards_unless_the_fit_is_poor(trained, monkeypatch, r2, overrides, rounds):
    seen, learn = [], ranking.learn
    monkeypatch.setattr(ranking, "learn", lambda *given, **named: seen.append(given[3]) or learn(*given, **named))
    monkeypatch.setattr(rol, "calibrate", lambda *given, **named: line(0.5, r2))
    run = train(trained, Request("rol", domains=["criminal"], overrides={"steps": 2} | overrides))
    assert (len(seen), run.record.report["calibrated"]) == (rounds, rounds == 2)
    if rounds == 2:
        assert seen[1].rewards == pytest.approx(0.5 * seen[0].rewards + 0.25 * (seen[0].following < 0))


def test_a_slope_that_would_reverse_the_rewards_is_refused(trained):
    with pytest.raises(DialError, match="reverse the rewards"):
        train(trained, Request("rol", domains=["criminal"], overrides={"line": [-0.5, 0]}))


def test_with_no_other_domain_rol_trains_uncalibrated(trained):
    run = train(trained, Request("rol", overrides={"steps": 2}))
    assert (run.name, run.record.report["calibrated"]) == ("rol", False)
