import pytest
import torch

from benchmarks.speed.ensembles import Problem, Sizes, disagreement, train_plain, train_stacked
from dialcli.methods.rankers.rol import RewardOnTheLine
from dialcli_kernels.ensemble import Ensemble, masked_argmax
from dialcli_kernels.reference import PlainEnsemble


@pytest.fixture
def fused():
    """In Triton's interpreter, which conftest.py turns on. Triton is built for Linux alone."""
    pytest.importorskip("triton")
    from dialcli_kernels import fused

    return fused


def test_the_stacked_ensemble_matches_separate_networks_in_outputs_and_gradients():
    torch.manual_seed(0)
    stacked = Ensemble(members=3, state_width=7, action_width=5, hidden=8, heads=2)
    plain = PlainEnsemble(stacked)
    states, actions = torch.randn(4, 7), torch.randn(4, 6, 5)
    torch.testing.assert_close(stacked(states, actions), plain(states, actions))
    for network in (stacked, plain):
        network(states, actions).square().sum().backward()
    for member, layers in enumerate(plain.members):
        first = torch.cat([stacked.state_weight.grad, stacked.action_weight.grad])[:, member]
        torch.testing.assert_close(first, layers[0].weight.grad.T)


def test_scoring_only_the_chosen_actions_gives_the_same_values():
    torch.manual_seed(0)
    stacked = Ensemble(3, 7, 5, 8, 1)
    states, actions = torch.randn(4, 7), torch.randn(4, 6, 5)
    values, best = stacked(states, actions).max(dim=2)
    torch.testing.assert_close(stacked.chosen(states, actions[torch.arange(4), best[..., 0]]), values)


def test_a_masked_candidate_is_never_the_best():
    assert masked_argmax(torch.tensor([[-3.0, -2.0, 9.0]]), torch.tensor([[True, True, False]])).tolist() == [1]


@pytest.mark.parametrize(
    ("members", "state", "action", "hidden", "pool"), [(5, 41, 109, 64, 27), (1, 3, 1, 5, 1), (2, 7, 33, 70, 40)]
)
def test_the_fused_kernel_matches_the_plain_reference(fused, members, state, action, hidden, pool):
    torch.manual_seed(0)
    ensemble, score = Ensemble(members, state, action, hidden, 2), Sizes().score
    states, actions, mask = torch.randn(3, state), torch.randn(3, pool, action), torch.rand(3, pool) < 0.5
    wanted = score(PlainEnsemble(ensemble)(states, actions)).detach()
    mask[0, wanted[0, 0].argmax()] = mask[2] = False
    scores, best = fused.score_candidates(ensemble, score, states, actions, mask)
    torch.testing.assert_close(scores, wanted)
    assert torch.equal(best, masked_argmax(wanted, mask))


def test_the_fused_kernel_takes_the_first_of_equal_candidates(fused):
    mask = torch.arange(70)[None] >= 5
    given = Sizes().score, torch.ones(1, 3), torch.zeros(1, 70, 4), mask
    ensemble = Ensemble(2, 3, 4, 16, 2)
    ensemble.head_weight.data.zero_()
    assert fused.score_candidates(ensemble, *given)[1].tolist() == [[5], [5]]


def test_stacked_training_ends_where_plain_training_does():
    problem, sizes = Problem.random(50, 4, 6, 5, "cpu"), Sizes(members=2, hidden=8, steps=10, batch=16, dropout=0)
    stacked = train_stacked(problem, sizes)
    assert disagreement(stacked, train_plain(problem, sizes), problem) < 1e-3
    assert disagreement(stacked, problem.start(sizes), problem) > 0.05


def test_the_benchmark_has_the_sizes_of_a_real_run():
    assert vars(Sizes()) == {name: getattr(RewardOnTheLine(), name) for name in vars(Sizes())}
