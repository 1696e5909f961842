"""`digest` hashes `repr`, so a renamed class or field would change seeds, and the ids of stored ratings."""

import pytest

from dialcli.backends.llm import Message, Sampling
from dialcli.dialogue import State, Turn
from dialcli.files import digest
from dialcli.taskspec.prompt_actions import Behaviour, Prompts
from dialcli.taskspec.sections import Guards, Partner, Prompt

TURN = Turn("partner", "Ça va?", "Counsel")
SEEDING = {
    "plain": ("a", 1, 0.5, None, ["b"], {"z": 1, "y": 2}),
    "turn": TURN,
    "state": State("A boat.", (TURN, Turn("agent", "Why?"))),
    "message": Message("user", "Hello"),
    "sampling": Sampling(max_tokens=40),
    "prompt": Prompt("system", "request", ("How",)),
    "partner": Partner("system", "request", "Well,"),
    "guards": Guards(("AI",)),
    "prompts": Prompts({"tone": {"comfort": Behaviour("Comfort."), "none": Behaviour()}}),
}
PINNED = {
    "plain": "cfe8211c46b69377d60580c277cac943",
    "turn": "b74fdc05a66ca94a4e060d402bc1fdb1",
    "state": "d91ab22ec31e4e8cdb0bf37dd0a9b460",
    "message": "7404b4ae243c049c8b923d13870cf736",
    "sampling": "4a38d4b811db32fc7e44116d605383ef",
    "prompt": "9103a20c40fd743dae6045f7c01a1ca8",
    "partner": "6a05502d6d8e28a8d3d608fe89cf20a6",
    "guards": "b41816f877414ad3fa1cd41572a39fc3",
    "prompts": "e08753d16755a75d5e27c0d5cb624db2",
}


@pytest.mark.parametrize("name", SEEDING)
def test_what_seeds_a_result_keeps_its_digest(name):
    assert digest(SEEDING[name]) == PINNED[name]
