"""What the apps share: their colours, and text that is never read as markup."""

from textual.content import Content
from textual.theme import Theme

from dialcli.progress import printable

MUTED = "$text-muted"
THEME = Theme(
    name="chambers",
    primary="#d9a441",
    secondary="#6fa8dc",
    accent="#c58af9",
    success="#7bc47f",
    warning="#e8b04b",
    error="#ef6f6c",
    foreground="#e6e1d6",
    background="#14161b",
    surface="#1c1f26",
    panel="#272b35",
    variables={
        "text-muted": "#949ba8",
        "button-focus-text-style": "bold",
        "footer-key-foreground": "#d9a441",
        "footer-background": "#1c1f26",
    },
)


def literal(text: str, style: str = "") -> Content:
    """Return the text as content that is read neither as markup nor as terminal commands.

    Whatever a user, a brief or a model wrote goes on the screen through here.
    """
    return Content.styled(printable(text), style) if style else Content(printable(text))
