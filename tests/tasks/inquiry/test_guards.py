import pytest
from samples import talk

from dialcli.tasks.inquiry.drafting import Intent
from dialcli.tasks.inquiry.guards import CandidateGuards

STATE = talk(
    "A moored houseboat is a home.",
    "Did the officers know that the boat had no engine?",
    "They did, and a boat that cannot leave its mooring presents no risk that evidence will vanish.",
)
EXAMPLE = "Is it your position that every subjective process is necessarily illegal?"


def fault(court, embedder, text, opener="", act=None):
    guards = CandidateGuards(STATE, court, Intent(act, None, [EXAMPLE]))
    return guards.fault(text, opener, embedder.embed([text, *guards.texts]))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Your Honor, a warrant was needed here.", "out of role"),
        ("My client was asleep on the boat.", "out of role"),
        ("Why should it matter that the boat was", "cut off"),
        ("Why is a boat a home if a boat is a home if a boat is a home?", "loops"),
        ("So a boat that cannot leave its mooring presents no risk that evidence will vanish?", "echoes the answer"),
        ("Does the Fourth Amendment require a warrant to search a houseboat?", "echoes the question"),
        ("But did the officers know that the boat had no engine?", "repeats"),
        ("Do you agree that every subjective process is necessarily illegal?", "copies an example"),
        ("Why isn't the search of a boat just as subjective?", "copies an example"),
        ("How do you square that with Smith v. Ohio?", "cites"),
        ("How do you square that with our holding in Katz?", "cites"),
        ("Doesn't the Clean Water Act allow inspections?", "cites"),
        ("Suppose so. Chevron requires deference, right?", "cites"),
        ("But what about 'Terry' stops on the water?", "cites"),
        ("Would 1983 give him a remedy for that?", "cites"),
        ("Why would counsel say that the boat was a home?", "out of role"),
        ("What do you do with section 1983 then?", "cites"),
    ],
)
def test_a_broken_turn_is_dropped_with_its_fault(court, embedder, text, named):
    assert fault(court, embedder, text).startswith(named)


@pytest.mark.parametrize(
    "text",
    [
        "How is this different from the motor home in Carney?",
        "Would Congress be free to change what the Fourth Amendment means for Marlow?",
        "Suppose a tug could tow it away within the hour. Would you still win?",
        "Counsel, where would you draw the line?",
    ],
)
def test_a_sound_turn_passes(court, embedder, text):
    assert fault(court, embedder, text) is None


def test_a_counterexample_may_not_invent_its_facts(court, embedder):
    opener = "But the record shows that"
    assert fault(court, embedder, f"{opener} he confessed to smuggling weapons.", opener, "counterexample")
    assert not fault(court, embedder, f"{opener} police found stolen maps.", opener, "counterexample")
