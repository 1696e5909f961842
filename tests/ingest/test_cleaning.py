from dialcli.dialogue import Turn
from dialcli.ingest.cleaning import mend


def mended(*lines):
    turns = [Turn("agent" if line[0] == "J" else "partner", line[3:], line[0]) for line in lines]
    return [f"{turn.speaker}: {turn.text}" for turn in mend(turns)]


def test_a_turn_is_rejoined_across_an_interjection_and_no_word_is_lost():
    assert mended("J: Suppose the boat --", "C: Yes.", "J: -- is moored?", "C: Then it is a home.") == [
        "J: Suppose the boat -- is moored?",
        "C: Yes. Then it is a home.",
    ]


def test_two_speakers_who_talk_over_each_other_each_get_a_whole_turn():
    assert mended("C: It is like --", "J: So you see --", "C: -- a home.", "J: -- no difference?") == [
        "C: It is like -- a home.",
        "J: So you see -- no difference?",
    ]


def test_real_exchanges_are_left_alone():
    for lines in (
        ["J: Was it moored?", "C: Yes.", "J: For how long?"],
        ["C: It was moored --", "J: Where?", "C: -- at the pier."],
        ["C: It was moored --", "J: The record says that it was under sail.", "C: -- at the pier."],
    ):
        assert mended(*lines) == lines
