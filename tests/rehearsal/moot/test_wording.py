import random
from dataclasses import replace
from typing import get_args

import pytest

from dialcli.dialogue import Source
from dialcli.rehearsal.moot.tags import KINDS
from dialcli.rehearsal.moot.wording import about, sources_of, staying_on
from dialcli.rehearsal.record import Point, Stance

POINT = Point(Source("a.pdf", 1, "1", "Section 41 gives no “ready mobility” to {a} boat.", "p. 1"), "theirs", 2)


def turns(court, point, said=()):
    return [text for texts in about(point, court.moot, said, random.Random(0)).values() for text in texts]


@pytest.mark.parametrize("stance", [each for each in get_args(Stance) if each != "asked"])
def test_every_point_has_asks_of_known_acts_and_none_is_said_twice(court, stance):
    for point in (replace(POINT, stance=stance, kind=kind, case=case) for kind in KINDS for case in ("", "Carney")):
        assert set(about(point, court.moot, [], random.Random(0))) <= set(court.repertoire.acts)
        first, *rest = turns(court, point)
        assert "\u2018ready mobility\u2019 to {a} boat.”" in first and first.endswith(("?", "."))
        assert len(turns(court, point, [first])) == len(rest)
    assert stance in court.moot.writing.whose


def test_the_ask_names_the_case_and_only_their_own_case_is_to_be_distinguished(court):
    theirs = replace(POINT, kind="precedent", case="Carney")
    assert all("Carney" in text for text in turns(court, theirs))
    assert any("distinguish Carney" in text for text in turns(court, theirs))
    assert not any("distinguish" in text for text in turns(court, replace(theirs, case_is_shared=True)))


def test_a_turn_cites_the_brief_that_it_quotes_though_both_begin_alike(court):
    ours = replace(POINT, source=replace(POINT.source, file="ours.pdf"), spoken="Section 41 gives no “ready” answer.")
    point = replace(POINT, answer=ours, is_met=True)
    [following, *_], *_ = staying_on(point, court.moot, []).values()
    assert [sources_of(turn, point)[0].file for turn in (turns(court, point)[0], following)] == ["a.pdf", "ours.pdf"]


def test_a_follow_up_needs_something_to_name(court):
    assert staying_on(POINT, court.moot, []) == {}
    answered = replace(POINT, answer=replace(POINT, spoken="It has no engine."), is_met=True)
    assert all("“It has no engine.”" in text for its in staying_on(answered, court.moot, []).values() for text in its)
