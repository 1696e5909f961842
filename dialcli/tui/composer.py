"""Where counsel types."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from dialcli.progress import printable


class Editor(TextArea):
    def on_paste(self, event: events.Paste) -> None:
        # Before TextArea's own handler, which would hand escape sequences to the terminal.
        event.text = printable("\n".join(event.text.splitlines()))


class Composer(Editor):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "Send"),
        Binding("ctrl+j", "new_line", "New line"),
    ]
    may_send = True

    @dataclass
    class Sent(Message):
        text: str

    class Typed(Message):
        """A character was added at the end, by hand."""

    def action_send(self) -> None:
        if self.may_send and (text := self.text.strip()):
            self.may_send = False
            self.put("")
            self.post_message(self.Sent(text))

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def on_key(self, event: events.Key) -> None:
        # Not left to the bindings, which would run out of order with the keys of a fast typist.
        actions = {"enter": self.action_send, "ctrl+j": self.action_new_line, "shift+enter": self.action_new_line}
        if action := actions.get(event.key):
            event.prevent_default().stop()
            action()
        elif event.is_printable and self.cursor_at_end_of_text:
            self.post_message(self.Typed())

    def put(self, text: str) -> None:
        self.text = printable(text)
        self.move_cursor(self.document.end)

    def give_back(self, text: str) -> None:
        """Before whatever has been typed since."""
        self.put(f"{text} {self.text}" if self.text else text)
