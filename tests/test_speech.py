import pytest

from dialcli import speech
from dialcli.dialogue import Turn


@pytest.mark.parametrize(
    ("said", "fluent"),
    [
        ("--But in -- in that case, it's -- it's also--", "But in that case, it's also"),
        ("Do you think -- do you think so? (Laughter.)", "Do you think so?"),
        ("The -- the rule is long-standing \u2014 I think", "The rule is long-standing I think"),
        ("It says [t]he officer (Second) may", "It says [t]he officer (Second) may"),
        ("--", ""),
    ],
)
def test_fluent_text_has_no_dashes_stammers_or_stage_directions(said, fluent):
    assert speech.fluent(said) == fluent


def test_titles_and_case_names_do_not_end_a_sentence():
    text = "Mr. Pell cites Dunmore v. Pell. Is that right?"
    assert speech.sentences(text) == ["Mr. Pell cites Dunmore v. Pell.", "Is that right?"]


@pytest.mark.parametrize(
    "text",
    [
        "We'll hear argument first this morning in Case 13-1, Marlow v. Veridia. Mr. Pell.",
        "Thank you, counsel. Ms. Lindqvist, you have four minutes remaining.",
        "Thank you, counsel. The case is submitted.",
        "Justice Okafor, anything further? Justice Pell?",
        "A minute to wrap up, Mr. Pell.",
        "The Court will be in recess until one o'clock.",
        "Well, I -- I don't see how that could --",
        "Okay.",
        "We will hear next this morning in Case 13-1, Marlow v. Veridia. Mr. Pell?",
        "Thank you. My questions have already been covered.",
        "I'll afford you additional rebuttal time.",
    ],
)
def test_procedure_and_fragments_are_not_actions(court, text):
    assert not court.is_action(Turn("agent", text))


@pytest.mark.parametrize(
    "text",
    [
        "Is that right?",
        "Thank you, Mr. Chief Justice. Counsel, where does the statute say that?",
        "How many minutes did the officer wait at the door?",
        "Justice Okafor asked you about the remedy, and I heard no answer.",
    ],
)
def test_questions_are_actions_but_only_the_agents(court, text):
    assert court.is_action(Turn("agent", text))
    assert not court.is_action(Turn("other", text))


def test_rankers_see_no_courtesies_but_do_see_backchannels(court):
    assert court.plain("Thank you, Chief Justice. Good morning, Mr. Pell. No, no. Why -- why so?") == "No, no. Why so?"
    assert court.plain("Thank you, counsel.") == "Thank you, counsel."
