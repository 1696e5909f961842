"""`eval --tui`: a person rates blinded turns."""

import sqlite3
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, ProgressBar, Static

from dialcli.errors import DialError
from dialcli.evaluation.judging.rating_session import Page, RatingSession, RatingStep
from dialcli.tui import rating_panes as panes
from dialcli.tui.look import THEME, literal
from dialcli.tui.rating_dialogs import changed_notice, done_notice, help_notice
from dialcli.tui.rating_panes import Card, ReadingPane

_WIDE, _TALL = 110, 30
_PAIR_MARKS: dict[float | None, tuple[str, str]] = {None: ("", ""), 1: ("✓", ""), 0: ("=", "="), -1: ("", "✓")}


class RatingScreen(Screen[None]):
    """This screen shows a rating session a page at a time: the context, the blinded turns and the rubric."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(score), f"score({score})", "Score", show=score == 1, key_display="1-5") for score in range(1, 6)),
        Binding("a,A", "choose(1)", "A"),
        Binding("b,B", "choose(-1)", "B"),
        Binding("t,T", "choose(0)", "Tie"),
        Binding("up,backspace", "move(-1)", "Back"),
        Binding("down", "move(1)", show=False),
        Binding("left", "page(-1)", "Question", key_display="←→"),
        Binding("right", "page(1)", show=False),
        Binding("n", "open", show=False),
        Binding("tab", "read(1)", "Read"),
        Binding("shift+tab", "read(-1)", show=False),
        Binding("pageup", "leaf(-1)", show=False),
        Binding("pagedown", "leaf(1)", show=False),
        Binding("j", "scroll_turns(2)", show=False),
        Binding("k", "scroll_turns(-2)", show=False),
        Binding("z", "zoom", "Zoom"),
        Binding("escape", "unzoom", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self, session: RatingSession) -> None:
        super().__init__(classes="pairs" if session.pairs else None)
        self._session = session
        self._page: Page | None = None
        self._reading = "history"

    def compose(self) -> ComposeResult:
        """Lay out the progress bar, the reading panes, a card for each turn, and the rubric."""
        with Horizontal(id="top"):
            yield Static(id="title")
            yield ProgressBar(len(self._session.steps), show_eta=False, show_percentage=False)
            yield Static(id="count")
        with Container(id="body"):
            with Vertical(id="readings"):
                yield ReadingPane("case", "Case")
                yield ReadingPane("goal", "How it ended")
                yield ReadingPane("history", "Last turns")
            with Vertical(id="to-rate"):
                with VerticalScroll(id="turns", can_focus=False):
                    yield from (Card() for _ in self._session.step.page.turns)
                yield Static(id="rubric")
        yield Footer()

    def on_mount(self) -> None:
        """Show the step at which the session stands."""
        self._show()

    def on_resize(self) -> None:
        """Choose the layout that fits the terminal, and draw the page again."""
        self.set_class(self.size.width >= _WIDE, "wide")
        self.set_class(self.size.width >= _WIDE and self.size.height >= _TALL, "roomy")
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Offer the keys for scores or those for pairs, as the session needs, and disable them while zoomed."""
        if action in ("score", "choose"):
            # Nothing is rated while the turns are out of sight.
            return (action == "choose") == self._session.pairs and (None if self.has_class("zoomed") else True)
        return True

    def action_score(self, score: int) -> None:
        """Save a score, or a choice between two turns, and go on. Show a notice on finishing."""
        session = self._session
        at_end, before = session.step is session.steps[-1], session.answered
        try:
            session.answer(score)
        except (DialError, sqlite3.Error) as error:
            self.notify(str(error), title="Not saved", severity="error", markup=False)
            return
        self._show()
        if session.answered == len(session.steps) and (at_end or before < len(session.steps)):
            self.app.push_screen(done_notice(len(session.steps)))

    action_choose = action_score

    def action_move(self, direction: int) -> None:
        """Go a step on (1) or back (-1), or scroll the reading pane by a line while zoomed."""
        if self.has_class("zoomed"):
            self._pane.scroll_relative(y=direction, animate=False)
        else:
            self._session.move(direction)
            self._show()

    def action_page(self, direction: int) -> None:
        """Go to the next question (1) or the previous one (-1)."""
        self._session.turn_page(direction)
        self._show()

    def action_open(self) -> None:
        """Go to the next step without an answer, unless this one has none."""
        self._session.to_open()
        self._show()

    def action_read(self, direction: int) -> None:
        """Switch to the next reading pane (1) or the previous one (-1), wrapping round."""
        ids = [pane.id or "" for pane in self._panes]
        self._reading = ids[(ids.index(self._reading) + direction) % len(ids)]
        self._show()

    def action_leaf(self, direction: int) -> None:
        """Scroll the current reading pane a page down (1) or up (-1)."""
        self._pane.scroll_relative(y=direction * max(self._pane.size.height - 1, 1), animate=False)

    def action_scroll_turns(self, lines: int) -> None:
        """Scroll the turns to be rated down by so many lines, or up if the number is negative."""
        self.query_one("#turns").scroll_relative(y=lines, animate=False)

    def action_zoom(self) -> None:
        """Give the current reading pane the whole screen, or go back to the usual layout."""
        self.toggle_class("zoomed")
        self.refresh_bindings()
        self._show()

    def action_unzoom(self) -> None:
        """Go back to the usual layout if a pane is zoomed."""
        if self.has_class("zoomed"):
            self.action_zoom()

    def action_help(self) -> None:
        """Show the keys for this kind of rating."""
        self.app.push_screen(help_notice(pairs=self._session.pairs))

    @property
    def _pane(self) -> ReadingPane:
        return self.query_one(f"#{self._reading}", ReadingPane)

    @property
    def _panes(self) -> list[ReadingPane]:
        return [pane for pane in self.query(ReadingPane) if pane.id != "goal" or self._session.step.page.goal]

    def _show(self) -> None:
        session, page = self._session, self._session.step.page
        dialogue, answered = page.item.moment.dialogue, session.answered
        self.query_one("#title", Static).update(literal(dialogue.title or dialogue.id))
        self.query_one(ProgressBar).update(progress=answered)
        self.query_one("#count", Static).update(literal(f"{answered}/{len(session.steps)} · {session.rater}"))
        if page is not self._page:
            self._turn_to(page)
        tabbed = self.has_class("zoomed") or not self.has_class("roomy")
        for pane in self.query(ReadingPane):
            pane.display = pane is self._pane if tabbed else pane in self._panes
            pane.set_class(pane is self._pane, "current")
            names = [each.heading for each in self._panes] if tabbed else [pane.heading]
            pane.border_title = panes.tabs(names, self._pane.heading)
        self._show_turns(page)
        rubric = self.query_one("#rubric", Static)
        width = None if self.has_class("roomy") else self.size.width // (1 + self.has_class("wide")) - 4
        rubric.update(panes.rubric_text(page, session.step.place, pairs=session.pairs, width=width))

    def _turn_to(self, page: Page) -> None:
        if not self._page or (page.item, page.goal) != (self._page.item, self._page.goal):
            self._reading = "goal" if page.goal else "history"
        self._page = page
        self.query_one("#case", ReadingPane).show(panes.case_text(page.item.moment.dialogue))
        self.query_one("#history", ReadingPane).show(panes.history_text(page, self._session.task))
        self.query_one("#goal", ReadingPane).show(literal(page.goal or ""))
        pages = [step.page for step in self._session.steps if step.page.item is page.item and not step.place]
        rubric, turns = self.query_one("#rubric"), self.query_one("#turns")
        rubric.border_title = literal(page.quality.replace("_", " ").capitalize())
        rubric.border_subtitle = f"question {pages.index(page) + 1} of {len(pages)}"
        turns.border_title = literal(f"{self._session.task.roles['agent']}'s next turn")
        turns.border_subtitle = f"item {page.item_number} of {self._session.item_count}"
        turns.scroll_home(animate=False)

    def _show_turns(self, page: Page) -> None:
        session = self._session
        for place, (card, turn) in enumerate(zip(self.query(Card), page.turns, strict=True)):
            answer = session.answer_to(RatingStep(page, place))
            mark = _PAIR_MARKS[answer][place] if session.pairs else f"{answer:g}" if answer else ""
            card.show(place, turn.text, mark, current=not session.pairs and place == session.step.place)


class RatingApp(App[None]):
    """The rating app takes one rater through a session of blinded turns."""

    CSS_PATH = "rating.tcss"
    TITLE = "dialcli eval"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, session: RatingSession) -> None:
        super().__init__()
        self._session = session
        self.register_theme(THEME)
        self.theme = THEME.name

    def get_default_screen(self) -> RatingScreen:
        """Return the rating screen, over which any notice is shown."""
        return RatingScreen(self._session)

    def on_mount(self) -> None:
        """Tell the rater if every step has an answer already, or if some scores are asked again."""
        if self._session.answered == len(self._session.steps):
            self.push_screen(done_notice(len(self._session.steps)))
        elif scores := self._session.asked_again:
            self.push_screen(changed_notice(scores))
