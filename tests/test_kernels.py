import torch

from dialcli_kernels.ensemble import Ensemble, masked_argmax
from dialcli_kernels.reference import PlainEnsemble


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
