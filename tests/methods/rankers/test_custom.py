import pytest
import torch

import dialcli
from dialcli import DialError, RankingMethod
from dialcli.methods.rankers import trainer
from dialcli.methods.rankers.bc import conservative_loss
from dialcli.methods.rankers.gochat import GoChat
from dialcli.methods.rankers.rol import RewardOnTheLine

QUICK = {"domain": "criminal", "settings": {"steps": 20}}
CANDIDATES = ["Why is a boat unlike a car?", "Do you like tea?", "What does the statute say?"]


class Cloning(RankingMethod):
    def loss(self, step):
        outputs, batch = step.outputs()
        return conservative_loss(outputs[..., 0], batch.mask)


class Anchored(RewardOnTheLine):
    pass


class Twins(Cloning):
    heads = 2

    def score(self, outputs):
        return outputs.amin(-1)


def scores(workspace, run):
    return dialcli.load_agent(workspace, run).score(CANDIDATES, "A boat is a home.")


@pytest.mark.parametrize(("own", "built_in"), [(Cloning, "bc"), (Anchored, "rol")])
def test_a_users_copy_of_a_method_scores_as_it_does_once_saved(trained, own, built_in):
    run = dialcli.train(trained, own, **QUICK)
    assert (run.name, run.record.method) == (f"{own.__name__.lower()}-criminal", f"custom:{own.__name__}")
    assert scores(trained, run) == pytest.approx(scores(trained, dialcli.train(trained, built_in, **QUICK)), abs=1e-5)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Twins, "no weighted sum"),
        (RankingMethod, "has no loss"),
        (Cloning(), "Give the class itself"),
        (GoChat, "its own `scorer`"),
        ("custom:Cloning", "no method named"),
    ],
)
def test_what_could_not_be_opened_again_is_refused_before_training(trained, method, message):
    with pytest.raises(DialError, match=message):
        dialcli.train(trained, method, **QUICK)
    assert trained.runs.names() == ["rol-criminal"]


def test_an_edited_loss_never_carries_on_from_the_old_ones_checkpoint(trained, monkeypatch):
    def killed(*given, **named):
        optimise(*given, **named)
        raise KeyboardInterrupt

    whole, optimise = dialcli.train(trained, Cloning, **QUICK), trainer.optimise
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "optimise", killed)
        patch.setattr(Cloning, "loss", lambda _, step: torch.square(step.outputs()[0]).sum())
        dialcli.train(trained, Cloning, **QUICK)
    assert scores(trained, dialcli.train(trained, Cloning, **QUICK)) == scores(trained, whole)
