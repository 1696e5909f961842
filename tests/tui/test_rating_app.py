import asyncio

import pytest
from samples import HOUSEBOAT, argument

from dialcli.data.decisions import Decision
from dialcli.evaluation.judging.items import RatingItem, Said
from dialcli.evaluation.judging.rating_session import RatingSession
from dialcli.tui.rating_app import RatingApp
from dialcli.workspace.ratings import Rating

TEXTS = {"zebra": "Is [t]he boat [/b] a home [", "yak": "Why \x1b[31m so?", "walrus": "What of the maps?"}


def item(id, texts=TEXTS, **fields):
    moment = Decision(argument(id=id, context=HOUSEBOAT, title="Marlow [/b] v. [Veridia", **fields), 5)
    return RatingItem(
        id, moment, tuple(Said(name, text, f"v{at}-{id}") for at, (name, text) in enumerate(texts.items()))
    )


@pytest.fixture
def play(workspace, court):
    def run(*keys, rater="ann", pairs=False, size=(80, 24), items=None):
        """The ballot after these keys, and the words that are then on the screen."""
        items = items or [item("a", goal="A warrant was needed."), item("b")]
        session = RatingSession(workspace.ratings, court, items, rater, pairs=pairs)

        async def drive():
            app = RatingApp(session)
            async with app.run_test(size=size) as pilot:
                await pilot.press(*keys)
                await pilot.pause()
                await pilot.pause()
                lines = [strip.text.replace("│", "") for strip in app.screen._compositor.render_strips()]
                return " ".join(" ".join(lines).split())

        return session, asyncio.run(drive())

    return run


def saved(workspace):
    return [(each.system, each.quality, each.score) for each in workspace.ratings.all()]


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (160, 24)])
def test_the_screen_shows_turns_as_text_with_the_levels_and_no_names(play, court, size):
    _, screen = play(size=size)
    wanted = [TEXTS["zebra"], "Marlow [/b] v. [Veridia", "point number 2 in a rests", "1-5", "q Quit"]
    assert [text for text in (*wanted, *court.judging.rubrics["conformity"].levels) if text not in screen] == []
    assert [
        text for text in (*TEXTS, "\x1b", "A warrant was needed", "Why does point number 2") if text in screen
    ] == []


def test_scores_are_saved_at_once_changed_and_resumed(play, workspace):
    session, _ = play("5", "2", "up", "3", "a", "6")
    first, second, _ = session.steps[0].page.turns
    assert saved(workspace) == [(first.system, "conformity", 5), (second.system, "conformity", 3)]
    _, screen = play()
    assert "2/21" in screen and "turn C" in screen and "maps? " in screen


def test_a_rater_sees_no_one_elses_scores(play, workspace):
    before = play(rater="bob")[1]
    play("5", "5")
    assert play(rater="bob")[1] == before


def test_the_goal_is_in_reach_only_where_the_rubric_needs_it(play):
    assert "A warrant was needed" in play("right", "right", "right")[1]
    for keys in (["right"] * 3 + ["left"], ["right"] * 4, ["tab"], ["tab", "tab"]):
        assert "warrant was needed" not in play(*keys)[1]


def test_the_case_can_be_read_and_nothing_is_scored_meanwhile(play, workspace):
    _, screen = play("tab", "z", "4")
    assert "stolen maps" in screen and saved(workspace) == []
    assert "turn B" in play("z", "escape", "question_mark", "4", "escape", "4")[1]


def test_the_turn_to_be_scored_is_in_view_among_long_ones(play):
    texts = {name: f"Start of {name[0]}. {'And so on. ' * 30} End of {name[0]}." for name in TEXTS}
    session, screen = play("3", "3", items=[item("a", texts)])
    initial = session.step.page.turns[2].system[0]
    assert f"Start of {initial}." in screen and f"End of {initial}." in screen and "Counsel" in screen


def test_pairs_are_saved_for_the_system_that_was_chosen(play, workspace):
    session, screen = play("1", "a", "b", "t", "up", "up", pairs=True)
    chosen = session.steps[0].page.turns[0].system, session.steps[1].page.turns[1].system
    first, second, tie = workspace.ratings.all()
    assert tuple(each.system if each.score > 0 else each.against for each in (first, second)) == chosen
    assert tie.score == 0 and "✓" in screen and session.answer_to(session.step) == -1


def test_a_skipped_step_comes_round_again_before_the_end(play):
    session, screen = play("down", *"3" * 8, items=[item("b")])
    assert session.position == 0 and "are saved" not in screen
    assert "All 9 answers are saved" in play("3", items=[item("b")])[1]
    assert "All 9 answers are saved" in play(items=[item("b")])[1]


def test_a_score_that_cannot_be_saved_is_not_shown_as_given(play, workspace):
    for name in TEXTS:
        workspace.ratings.save(Rating("bob", "a", name, "probing", 3, turn="other-a"))
    session, _ = play("4")
    assert (session.answered, session.position) == (0, 0)


def test_a_new_agent_does_not_stand_out_as_the_only_one_without_a_score(play):
    play("3", "3", "3")
    session, screen = play(items=[item("a", TEXTS | {"vole": "And a tent?"})])
    assert session.answered == 0 and "3 of your scores" in screen
    assert play(items=[item("a", dict(list(TEXTS.items())[:2]))])[0].answered == 2
