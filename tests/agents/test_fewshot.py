import re

import pytest
from samples import HOUSEBOAT, Scripted, bargaining, talk

from dialcli.agents.kind import AgentOptions
from dialcli.agents.loading import Loader
from dialcli.errors import DialError
from dialcli.tasks.bargain.legal_moves import is_allowed


def fewshot(workspace, task, model):
    return Loader(workspace, None, None).speaker("fewshot", task, AgentOptions(lambda: model))


def test_it_shows_exchanges_of_the_chosen_domain_and_never_of_the_case_at_hand(trained, court):
    corpus = trained.corpora.get(None)
    own, *others = trained.corpora.read(corpus, corpus.select("train"))
    model = Scripted(" the boat moved.", prefers=lambda prompt, options: "B")
    fewshot(trained, court, model).respond(own.state_before(1))
    [domain] = re.findall(r"B: (\S+)", model.prompts[0])
    shown = re.findall("Justice: (.*)", model.prompts[-1].partition("In other cases:")[2])
    real = {court.plain(turn.text) for each in others if each.domain == domain for turn in each.turns}
    assert len(shown) == 2 and set(shown) <= real and domain in model.prompts[1]


def test_the_state_runs_on_and_each_update_is_made_once(trained, court):
    model = Scripted(*(f" point {number}." for number in range(20)))
    agent = fewshot(trained, court, model)
    first = agent.respond(talk("A houseboat is a home."))
    second = agent.respond(talk("A houseboat is a home.", first.text, "It has no engine."))
    assert first.focus.count("point") == 3 and second.focus.count("point") == 6
    assert "The issue is whether point 0." in second.focus and second.focus in model.prompts[-1]
    assert sum("where the argument stands" in prompt for prompt in model.prompts) == 2


def test_a_listener_that_retrieves_still_leaves_distress_to_people(steered, empathy):
    agent = fewshot(steered, empathy, Scripted("Oh no."))
    assert agent.respond(talk("My dog died.", context="")).text == "Oh no."
    assert agent.respond(talk("I want to die.", context="")).heard == "distress"


def test_it_needs_a_corpus(workspace, court):
    with pytest.raises(DialError, match="Ingest one"):
        fewshot(workspace, court, Scripted()).respond(talk("Yes.", context=HOUSEBOAT))


@pytest.mark.parametrize(
    ("heard", "text", "allowed"),
    [
        ("Hello.", "Would you take $150?", True),
        ("Hello.", "I will pay $260.", False),
        ("Hello.", "Would you take 230?", False),
        ("I can do $170.", "/offer $180", False),
        ("Hello.", "/accept", False),
        ("Hello.", "/haggle", False),
        ("Hello.", "", False),
        ("/offer $180", "/accept", True),
        ("/offer $250", "/accept", False),
        ("/offer $180", "Nice weather.", False),
    ],
)
def test_a_buyer_in_its_own_words_is_bound_by_the_rules(heard, text, allowed):
    assert is_allowed(bargaining(heard), text) == allowed
