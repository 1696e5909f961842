from dataclasses import replace

from samples import NASTY
from textual.widgets import TextArea
from tui.test_chat_app import play  # noqa: F401 (a fixture)

from dialcli.rehearsal.case import Papers
from dialcli.rehearsal.moot.memo import OWN_QUESTIONS, as_markdown
from dialcli.tui.memo import MemoEditor, MemoScreen, QuestionDialog
from dialcli.tui.moot import MootScreen
from dialcli.tui.setup import SetupScreen

# ruff: noqa: F811 (the fixture is named as an argument)

MEMO = """## Each side's rule
- They say: “Whatever floats can flee.” [theirs.pdf; p. 3]
## Issue: Mobility
- They say (rule): “Whatever floats can flee.” [theirs.pdf; p. 3]
  - Your answer: “It has no engine.” [ours.pdf; p. 9]
- They say (fact): “It was towed twice.” [theirs.pdf; p. 4]
  - **Unanswered**
## Cases that they lean on, and you do not cite
- Dunmarrow, cited 4 times
"""
PAPERS = Papers(question="Is a boat a car?", memo=MEMO, memo_file="memo.md")


async def go(player, key, screen):
    await player.press(key)
    await player.reach(screen)


async def open_memo(player):
    await player.reach(SetupScreen)
    await go(player, "ctrl+s", MemoScreen)


def test_the_memo_shows_points_answers_and_uncited_cases(play):
    async def script(player):
        await open_memo(player)
        for words in ("2 points · 1 unanswered", "They say (rule)", "theirs.pdf", "It has no engine.", "Unanswered"):
            assert words in player.seen
        await player.press("end")
        await player.until(lambda: "Dunmarrow" in player.seen)

    play(script, PAPERS)


def test_a_struck_passage_is_stored_nowhere(play, papers, workspace):
    struck = []

    async def script(player):
        await open_memo(player)
        await player.press("down", "space", "pagedown", "space", "space")
        await player.press("home", "down")
        struck.append(player.app.screen.focused.point.text)
        assert "Struck" in player.seen and struck[0] in player.app.screen._draft.prepared.context
        await go(player, "ctrl+s", MootScreen)
        await player.say("It is a home.")

    matter = play(script, papers).rehearsal.matter
    assert struck[0] not in matter.context + as_markdown(matter) and len(workspace.rehearsals.ids(matter.key)) == 1


def test_striking_everything_does_not_begin_until_a_question_is_added(play):
    async def script(player):
        await open_memo(player)
        await player.press("down", "space", "down", "space", "ctrl+s")
        await player.until(lambda: "Every point is struck" in player.seen)
        await go(player, "a", QuestionDialog)
        await player.press(*"# 1", "enter")
        assert "heading" in player.seen
        await player.press("ctrl+u")
        await player.paste(NASTY)
        assert "\x1b" not in player.seen
        await go(player, "enter", MemoScreen)
        await player.until(lambda: "[t]he [/b] [ \ufffd[31m" in player.seen)
        await go(player, "ctrl+s", MootScreen)

    [issue] = play(script, PAPERS).rehearsal.matter.issues
    assert issue.title == OWN_QUESTIONS and "<script>" in issue.points[0].text


def test_a_mistake_in_the_text_is_shown_and_the_text_is_kept(play):
    async def script(player):
        await open_memo(player)
        await go(player, "e", MemoEditor)
        editor = player.app.screen.query_one(TextArea)
        editor.text = editor.text.replace("(fact)", "(fcat)").replace("can flee", "may flee")
        await player.press("ctrl+s")
        assert "The memo, line" in player.seen
        await player.press("escape")
        assert "Esc again" in player.seen and "(fcat)" in editor.text
        editor.text = editor.text.replace("(fcat)", "(fact)")
        await go(player, "ctrl+s", MemoScreen)
        await player.until(lambda: "may flee" in player.seen)
        await go(player, "ctrl+s", MootScreen)

    context = play(script, PAPERS).rehearsal.matter.context
    assert "may flee" in context and "can flee" not in context


def test_changes_outlast_going_back_and_the_case_keeps_its_key(play):
    keys = []

    async def script(player):
        await open_memo(player)
        await player.press("space")
        await go(player, "escape", SetupScreen)
        player.app.screen.query_one("#question", TextArea).text = "Is a boat a house, " + "or is it not, " * 5
        await open_memo(player)
        assert "1 struck" in player.seen
        keys.append(player.app.screen._draft.prepared.key)
        await go(player, "ctrl+s", MootScreen)

    matter = play(script, replace(PAPERS, own_questions=("Why?",))).rehearsal.matter
    assert [point.text for issue in matter.issues for point in issue.points] == ["It was towed twice.", "Why?"]
    assert [matter.key] == keys
