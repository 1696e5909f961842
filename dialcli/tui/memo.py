"""The bench memo on screen, for the user to read and correct before the argument."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import Footer, Input, Static

from dialcli.errors import DialError
from dialcli.progress import printable
from dialcli.rehearsal.moot import memo
from dialcli.rehearsal.moot.memo import answer_label
from dialcli.rehearsal.record import Issue, Matter, Point
from dialcli.tui.composer import Editor
from dialcli.tui.look import MUTED, literal

NAME = "The memo"


@dataclass
class MemoEdits:
    """A draft holds the user's changes to a memo, so that they outlast a visit to the setup screen."""

    prepared: Matter
    matter: Matter
    """With what was added or corrected, and still with what was struck."""
    struck: set[str] = field(default_factory=set)
    """By their words, so that a passage which is both a rule and a point is struck as both."""
    added: list[str] = field(default_factory=list)
    is_rewritten: bool = False

    @property
    def kept(self) -> Matter:
        """Return the matter without what was struck."""
        matter, struck = self.matter, self.struck
        issues = (
            replace(issue, points=tuple(point for point in issue.points if point.text not in struck))
            for issue in matter.issues
        )
        ours, theirs = (None if not it or it.text in struck else it for it in (matter.our_rule, matter.their_rule))
        return replace(matter, issues=tuple(each for each in issues if each.points), our_rule=ours, their_rule=theirs)

    def add(self, question: str) -> None:
        """Add a question of the user's own, or raise if the memo would read it as something else."""
        issues = list(self.matter.issues)
        if all(issue.title != memo.OWN_QUESTIONS for issue in issues):
            issues.append(Issue(memo.OWN_QUESTIONS, (), 0))
        place = [issue.title for issue in issues].index(memo.OWN_QUESTIONS)
        others = (point for point in issues[place].points if point.text != question)
        issues[place] = replace(issues[place], points=(*others, memo.own_question(question)))
        matter = replace(self.matter, issues=tuple(issues))
        # It reaches the bench by way of the memo's text.
        read = memo.from_markdown(memo.as_markdown(matter), NAME, matter)
        if all(point.text != question for issue in read.issues for point in issue.points):
            raise DialError("The memo would take that for a heading or a label. Begin it with other words.")
        self.matter = matter
        self.struck.discard(question)
        self.added.append(question)

    def rewrite(self, text: str) -> None:
        """Take this text for the whole memo, or raise at a line that cannot be read."""
        self.matter = memo.from_markdown(text, NAME, self.matter)
        asked = {point.text for issue in self.matter.issues for point in issue.points}
        self.added = [question for question in self.added if question in asked]
        self.struck, self.is_rewritten = set(), True

    def carried_to(self, prepared: Matter) -> "MemoEdits":
        """Return the draft for a matter that was prepared again. If that differs, only strikes and questions last."""
        if prepared == self.prepared:
            return self
        draft = MemoEdits(prepared, prepared)
        for question in self.added:
            draft.add(question)
        draft.struck = set(self.struck)
        return draft


class MemoCard(Widget, can_focus=True):
    """A card is a stop for the arrow keys. It shows a point with counsel's answer, or else only some text."""

    def __init__(self, *parts: Widget, point: Point | None = None) -> None:
        super().__init__(*parts)
        self.point = point


class QuestionDialog(ModalScreen[str]):
    """This dialog adds a question of the user's own to the draft, and returns it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Back")]

    def __init__(self, draft: MemoEdits) -> None:
        super().__init__()
        self._draft = draft

    def compose(self) -> ComposeResult:
        """Lay out the field, and a line for what went wrong."""
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "A question for the bench to ask you"
            yield Input(placeholder="It is asked as you write it. Enter adds it.")
            yield Static(id="problem")
        yield Footer(compact=True)

    def on_input_changed(self, event: Input.Changed) -> None:
        """Keep pasted escape sequences off the terminal."""
        event.input.value = printable(event.input.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Add the question and close, or show why it cannot be added and stay open."""
        try:
            if question := " ".join(event.value.split()):
                self._draft.add(question)
        except DialError as error:
            self.query_one("#problem", Static).update(literal(str(error)))
        else:
            self.dismiss(question)


class MemoEditor(ModalScreen[bool]):
    """This screen lets the user edit the whole memo as text, and tells whether the draft was changed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "keep", "Keep changes", priority=True),
        Binding("escape", "discard", "Discard", priority=True),
    ]

    def __init__(self, draft: MemoEdits) -> None:
        super().__init__()
        self._draft = draft
        self._text = self._may_discard = printable(memo.as_markdown(draft.kept))

    def compose(self) -> ComposeResult:
        """Lay out the text, with the line numbers that an error names, above a line for that error."""
        yield Static("Edit the memo", classes="bar title")
        yield Editor(self._text, show_line_numbers=True, highlight_cursor_line=False, classes="field")
        yield Static(id="problem")
        yield Footer(compact=True)

    def action_keep(self) -> None:
        """Put the text in the draft and close, or show what cannot be read and stay open."""
        text = self.query_one(Editor).text
        try:
            if text != self._text:
                self._draft.rewrite(text)
        except DialError as error:
            self.query_one("#problem", Static).update(literal(str(error)))
        else:
            self.dismiss(text != self._text)

    def action_discard(self) -> None:
        """Close without a change. If that would lose any typing, warn of it the first time."""
        if (text := self.query_one(Editor).text) in (self._text, self._may_discard):
            self.dismiss(False)
        else:
            self._may_discard = text
            self.query_one("#problem", Static).update("Press Esc again to lose your changes, or Ctrl-S to keep them.")


class MemoScreen(Screen[bool]):
    """This screen shows the bench memo and writes the user's changes to the draft. It tells whether to begin."""

    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "wide")]  # noqa: RUF012 (Textual declares it so)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "begin", "Begin"),
        Binding("space", "strike", "Strike/restore"),
        Binding("a", "add", "Add question"),
        Binding("e", "edit", "Edit"),
        Binding("escape", "dismiss(False)", "Back"),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("up", "move(-1)", show=False, priority=True),
        Binding("pagedown", "issue(1)", show=False, priority=True),
        Binding("pageup", "issue(-1)", show=False, priority=True),
        Binding("home", "end(0)", show=False, priority=True),
        Binding("end", "end(-1)", show=False, priority=True),
    ]

    def __init__(self, draft: MemoEdits) -> None:
        super().__init__()
        self._draft = draft

    def compose(self) -> ComposeResult:
        """Lay out the title and the counts above the memo."""
        yield Static(id="title", classes="bar title")
        with Horizontal(id="tally"):
            yield Static(id="counts")
            yield Static("↑↓ point  pgdn issue", id="keys", classes="aside")
        yield VerticalScroll(*_parts(self._draft.matter), id="memo", can_focus=False)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        """Show the counts, and what was struck on an earlier visit."""
        self._mark()
        # Scrolling to the first card would hide its heading.
        self.set_focus(self.query(MemoCard).first(), scroll_visible=False)

    def action_begin(self) -> None:
        """Close in order to begin, unless nothing is left to ask about."""
        if self._draft.kept.issues:
            self.dismiss(True)
        else:
            self.notify("Every point is struck. Restore one with space, or add a question.", severity="warning")

    def action_strike(self) -> None:
        """Strike the highlighted point, or restore it."""
        if isinstance(card := self.focused, MemoCard) and card.point:
            self._draft.struck ^= {card.point.text}
            self._mark()

    def action_add(self) -> None:
        """Open the dialog for a question of the user's own."""
        self.app.push_screen(QuestionDialog(self._draft), self._redraw)

    def action_edit(self) -> None:
        """Open the whole memo as text."""
        self.app.push_screen(MemoEditor(self._draft), self._redraw)

    def action_move(self, direction: int) -> None:
        """Highlight the next card (1) or the one before (-1), once the whole of this one has been in view."""
        view, cards = self.query_one("#memo"), list(self.query(MemoCard))
        place = cards.index(self.focused) if isinstance(self.focused, MemoCard) else 0
        region, window = cards[place].virtual_region, view.window_region
        hidden = region.bottom > window.bottom if direction > 0 else region.y < window.y
        if hidden and region.height > window.height:
            view.scroll_relative(y=direction * (window.height // 2), animate=False)
        elif 0 <= place + direction < len(cards):
            self._go_to(cards[place + direction])

    def action_issue(self, direction: int) -> None:
        """Highlight the first card under the next heading (1) or the one before (-1)."""
        cards = list(self.query(MemoCard))
        place = cards.index(self.focused) if isinstance(self.focused, MemoCard) else 0
        onward = cards[place + 1 :] if direction > 0 else cards[:place][::-1]
        if card := next((card for card in onward if _heading_above(card)), None):
            self._go_to(card, top=True)

    def action_end(self, place: int) -> None:
        """Highlight the first card (0) or the last (-1)."""
        self._go_to(self.query(MemoCard)[place])

    def _go_to(self, card: MemoCard, *, top: bool = False) -> None:
        self.set_focus(card, scroll_visible=False)
        view, heading = self.query_one("#memo"), _heading_above(card)
        region = card.virtual_region.union(heading.virtual_region) if heading else card.virtual_region
        view.scroll_to_region(region, animate=False, top=top or region.height > view.size.height, immediate=True)

    async def _redraw(self, change: str | bool | None) -> None:
        if not change:
            return
        view = self.query_one("#memo")
        await view.remove_children()
        await view.mount_all(_parts(self._draft.matter))
        self._mark()
        cards = list(self.query(MemoCard))
        added = next((card for card in cards if card.point and card.point.text == change), cards[0])
        self.call_after_refresh(self._go_to, added)

    def _mark(self) -> None:
        draft = self._draft
        for card in self.query(MemoCard):
            if card.point and card.has_class("struck") != (struck := card.point.text in draft.struck):
                card.set_class(struck, "struck")
                card.query_one(".said", Static).update(_said(card.point, struck=struck))
        points = [point for issue in draft.kept.issues for point in issue.points]
        unanswered = sum(point.unanswered for point in points)
        gone = sum(len(issue.points) for issue in draft.matter.issues) - len(points)
        counts = [
            literal(f"{len(points)} point{'' if len(points) == 1 else 's'}", "bold"),
            literal(f"{unanswered} unanswered", "bold $error" if unanswered else MUTED),
            *([literal(f"{gone} struck", MUTED)] if gone else []),
        ]
        self.query_one("#counts", Static).update(literal(" · ", MUTED).join(counts))
        self.query_one("#title", Static).update(literal(f"Bench memo: {draft.matter.title}"))


def _parts(matter: Matter) -> Iterator[Widget]:
    if rules := [rule for rule in (matter.our_rule, matter.their_rule) if rule]:
        yield Static("Each side's rule", classes="heading")
        yield from map(_card, rules)
    for number, issue in enumerate(matter.issues, start=1):
        yield Static(literal(f"{number}. {issue.title}"), classes="heading")
        yield from map(_card, issue.points)
    if matter.uncited:
        yield Static("Cases that they lean on, and you do not cite", classes="heading")
        cases = (literal(each.name) + literal(f"  cited {each.count} times", MUTED) for each in matter.uncited)
        yield MemoCard(Static(Content("\n").join(cases)))


def _heading_above(card: MemoCard) -> Widget | None:
    assert isinstance(card.parent, Widget)
    above = card.parent.children[card.parent.children.index(card) - 1]
    return above if above.has_class("heading") else None


def _card(point: Point) -> MemoCard:
    parts = [Static(_said(point), classes="said")]
    if point.answer:
        parts.append(
            Static(
                _passage(literal(answer_label(point), "bold $success" if point.is_met else MUTED), point.answer),
                classes="answer",
            )
        )
    elif point.unanswered:
        mark = literal("Unanswered", "bold $error") + literal("  no answer was found in your brief", MUTED)
        parts.append(Static(mark, classes="answer missing"))
    return MemoCard(*parts, point=point)


def _said(point: Point, *, struck: bool = False) -> Content:
    is_own = point.stance == "asked"
    label = "Your question" if is_own else memo.label_of(point)
    if struck:
        # In words too, for a terminal that cannot strike text through.
        return literal(f"Struck · {label}\n", f"bold {MUTED}") + literal(point.text, f"strike {MUTED}")
    return _passage(literal(label, "bold $accent" if point.opposing and not is_own else "bold $secondary"), point)


def _passage(label: Content, point: Point) -> Content:
    cited = [literal(f"↳ {point.citation}", f"italic {MUTED}")] if point.citation else []
    return Content("\n").join([label, literal(point.text), *cited])
