"""Where counsel types."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from dialcli.progress import printable


class Editor(TextArea):
    """An editor is a text area that keeps terminal escape sequences out of what is pasted."""

    def on_paste(self, event: events.Paste) -> None:
        """Normalise the line breaks of pasted text, and replace its control characters."""
        # Before TextArea's own handler, which would hand escape sequences to the terminal.
        event.text = printable("\n".join(event.text.splitlines()))


class Composer(Editor):
    """The composer is the field in which the user writes a turn, and sends it with Enter."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "Send"),
        Binding("ctrl+j", "new_line", "New line"),
    ]
    may_send = True

    @dataclass
    class Sent(Message):
        """This message carries the text that the user has sent."""

        text: str

    class Typed(Message):
        """A character was added at the end, by hand."""

    def action_send(self) -> None:
        """Send the text and clear the field, unless it is blank or `may_send` is off. Sending turns that off."""
        if self.may_send and (text := self.text.strip()):
            self.may_send = False
            self.put("")
            self.post_message(self.Sent(text))

    def action_new_line(self) -> None:
        """Put a line break at the cursor, in place of any selection."""
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def on_key(self, event: events.Key) -> None:
        """Handle the keys that send or break a line, and post `Typed` for a character typed at the end."""
        # Not left to the bindings, which would run out of order with the keys of a fast typist.
        actions = {"enter": self.action_send, "ctrl+j": self.action_new_line, "shift+enter": self.action_new_line}
        if action := actions.get(event.key):
            event.prevent_default().stop()
            action()
        elif event.is_printable and self.cursor_at_end_of_text:
            self.post_message(self.Typed())

    def put(self, text: str) -> None:
        """Replace the text, made printable, and move the cursor to its end."""
        self.text = printable(text)
        self.move_cursor(self.document.end)

    def give_back(self, text: str) -> None:
        """Put sent text back in the field, before whatever has been typed since."""
        self.put(f"{text} {self.text}" if self.text else text)
