"""What a rater sees. No system's name reaches a widget."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from dialcli import speech
from dialcli.dialogue import Dialogue
from dialcli.evaluation.judging.rating_session import Page
from dialcli.taskspec.task import Task
from dialcli.tui.look import literal
from dialcli.workspace.ratings import SCALE

_LAST_TURNS = 6
_PLAIN_LEVELS = ("very low", "low", "middling", "high", "very high")
_PAIR_LEVELS = {"a": "A is better", "t": "a tie", "b": "B is better"}
_KEY_STYLE = "bold $primary"


class ReadingPane(VerticalScroll, can_focus=False):
    """A reading pane shows the case, the last turns or the goal."""

    def __init__(self, id: str, title: str) -> None:
        super().__init__(id=id)
        self.heading = title
        self._shown: Content | None = None

    def compose(self) -> ComposeResult:
        """Lay out the one widget that holds the text."""
        yield Static()

    def show(self, content: Content) -> None:
        """Show the content if it has changed: the last turns from their end, and anything else from its start."""
        if content != self._shown:
            self._shown = content
            self.query_one(Static).update(content)
            if self.id == "history":
                self.anchor()
            else:
                self.scroll_home(animate=False)


class Card(Horizontal):
    """A card shows one blinded turn, with the mark that this rater gave it."""

    def compose(self) -> ComposeResult:
        """Lay out the turn's letter, words and mark in a row."""
        yield Static(classes="letter")
        yield Static(classes="words")
        yield Static(classes="mark")

    def show(self, place: int, text: str, mark: str, *, current: bool) -> None:
        """Show a turn and its mark. If it is the current one, highlight it and scroll it into view."""
        self.query_one(".letter", Static).update(letter(place))
        self.query_one(".words", Static).update(literal(text) if text.strip() else literal("(says nothing)", "italic"))
        self.query_one(".mark", Static).update(mark or "·")
        self.set_class(current, "current")
        self.set_class(bool(mark), "marked")
        if current:
            self.call_after_refresh(self.scroll_visible, animate=False)


def letter(place: int) -> str:
    """Return the letter that stands for the turn at this place, with A for 0."""
    return chr(ord("A") + place)


def case_text(dialogue: Dialogue) -> Content:
    """Return the dialogue's context with the question first: on a small screen the rest is a scroll away."""
    facts, _, question = dialogue.context.strip().rpartition("\n\n")
    blocks = [literal(question, "bold")]
    if facts:
        blocks.append(literal(facts))
    return Content("\n\n").join(blocks)


def history_text(page: Page, task: Task) -> Content:
    """Return the last turns without dashes, by which a real turn could be fitted to the one before."""
    turns = page.item.moment.state.history[-_LAST_TURNS:]
    return Content("\n\n").join(
        literal(f"{task.roles[turn.role]}  ", _KEY_STYLE if turn.role == "agent" else "bold $secondary")
        + literal(speech.fluent(turn.text), "" if number == len(turns) else "$foreground 70%")
        for number, turn in enumerate(turns, start=1)
    )


def rubric_text(page: Page, place: int, *, pairs: bool, width: int | None) -> Content:
    """Return the rubric's question, and the key for each of its levels.

    With a `width`, the levels share lines; else each has its own.
    """
    if pairs:
        question, levels = f"Which turn better {page.rubric.asks}?", _PAIR_LEVELS
    else:
        question = f"Score how well turn {letter(place)} {page.rubric.asks}."
        levels = {str(score): text for score, text in enumerate(page.rubric.levels or _PLAIN_LEVELS, start=SCALE[0])}
    lines: list[Content] = []
    for key, text in levels.items():
        level = literal(f"{key} ", _KEY_STYLE) + literal(text)
        if width and lines and lines[-1].cell_length + 3 + level.cell_length <= width:
            lines[-1] += Content("   ") + level
        else:
            lines.append(level)
    return Content("\n" if width else "\n\n").join([literal(question, "bold"), Content("\n").join(lines)])


def tabs(names: Sequence[str], current: str) -> Content:
    """Return the panes' names as a border title, with the current one highlighted."""
    return Content(" · ").join(literal(name, _KEY_STYLE if name == current else "$foreground 55%") for name in names)
