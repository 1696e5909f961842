"""The rating app's help and other notices."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

_SCORING = "[b $primary]1-5[/]        score the highlighted turn, and go on"
_COMPARING = "[b $primary]a  b  t[/]    A is better, B is better, or a tie"
_HELP = """\
Each turn is one that could come next. Who said it is hidden, and
the order is drawn anew for each item. Every answer is saved at once.

{answering}
[b $primary]↑  ↓[/]       a step back or on; answer again to change it
[b $primary]←  →[/]       the previous or the next question
[b $primary]n[/]          the next step without an answer
[b $primary]tab[/]        read the last turns, the case, or how it ended
[b $primary]pgup pgdn[/]  scroll what you are reading
[b $primary]z[/]          give it the whole screen, and back
[b $primary]j  k[/]       scroll the turns to be rated
[b $primary]q[/]          leave; the same command carries on"""


class Notice(ModalScreen[None]):
    """A notice shows text over the rating screen until it is dismissed. The text is read as markup."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,question_mark", "dismiss", "Back to the turns"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self, title: str, markup: str) -> None:
        super().__init__()
        self._heading, self._markup = title, markup

    def compose(self) -> ComposeResult:
        """Lay out the text in a titled box that scrolls."""
        with VerticalScroll() as box:
            box.border_title = self._heading
            yield Static(self._markup)
        yield Footer()


def help_notice(*, pairs: bool) -> Notice:
    """Return the notice that lists the keys, for comparing pairs or for scoring."""
    return Notice("Keys", _HELP.format(answering=_COMPARING if pairs else _SCORING))


def done_notice(answers: int) -> Notice:
    """Return the notice that all the answers are saved, which also says how to unblind them."""
    return Notice(
        "Done",
        f"All {answers} answers are saved. Thank you.\n\n"
        "You can still go back and change them. Once every rater is done, [b]dialcli ratings[/] unblinds the scores.",
    )


def changed_notice(scores: int) -> Notice:
    """Return the notice that so many scores are asked again because an agent is new or has changed."""
    return Notice(
        "New turns",
        "An agent has been added or has changed since you rated these items. So that its turns do not stand out, "
        f"{scores} of your scores for the others are asked again. A new answer replaces the old one.",
    )
