"""Where counsel types."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from dialcli.progress import printable


class Composer(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "Send", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", "New line", key_display="^j"),
    ]

    @dataclass
    class Sent(Message):
        text: str

    class Typed(Message):
        """A character was added at the end, by hand."""

    def action_send(self) -> None:
        if self.text.strip():
            self.post_message(self.Sent(self.text.strip()))

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def on_key(self, event: events.Key) -> None:
        if event.is_printable and self.cursor_at_end_of_text:
            self.post_message(self.Typed())

    def on_paste(self, event: events.Paste) -> None:
        # Before the editor's own handler, which would hand escape sequences to the terminal.
        event.text = printable("\n".join(event.text.splitlines()))

    def put(self, text: str) -> None:
        self.text = printable(text)
        self.move_cursor(self.document.end)
