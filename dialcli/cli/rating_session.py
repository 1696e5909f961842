"""`eval --tui`, from the check for a terminal to the parting words."""

import getpass
import sys
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.evaluation.judging.items import RatingItem
    from dialcli.taskspec.task import Task
    from dialcli.workspace import Workspace


def rater_at_terminal(flag: str | None) -> str:
    """Return the rater's name, from `--rater` or else the login name. Raise if there is no terminal to rate in."""
    # Textual draws on stderr, which leaves stdout to --json.
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise DialError(
            "eval --tui needs a terminal. Run it in one, without redirecting stdin or stderr. "
            "Ratings that were made elsewhere can be read with `dialcli ratings FILE`."
        )
    try:
        name = getpass.getuser() if flag is None else flag
    except (KeyError, OSError) as error:
        raise DialError("Your login name is unknown. Say who is rating with --rater NAME.") from error
    # As a CSV is read, so that it is the same rater after an import.
    name = unicodedata.normalize("NFC", name).strip()
    if not (name and name.isprintable()):
        raise typer.BadParameter("give a name of printable characters.", param_hint="--rater")
    return name


def rate(
    workspace: "Workspace",
    task: "Task",
    items: "Sequence[RatingItem]",
    notes: Sequence[str],
    rater: str,
    *,
    pairs: bool,
    as_json: bool,
) -> None:
    """Run the rating screen on these items, and then say how many answers are saved."""
    from dialcli.cli import output
    from dialcli.evaluation.judging.rating_session import RatingSession
    from dialcli.progress import note
    from dialcli.tui.rating_app import RatingApp

    for line in notes:
        note(line)
    session = RatingSession(workspace.ratings, task, items, rater, pairs=pairs)
    app = RatingApp(session)
    _drop_typed_keys()
    app.run()
    if app.return_code:
        raise typer.Exit(app.return_code)
    answered, total = session.answered, len(session.steps)
    if as_json:
        output.print_json({"results": [], "rater": rater, "answered": answered, "total": total, "notes": notes})
    onward = "Run the same command to carry on." if answered < total else "`dialcli ratings` unblinds them."
    note(f"{answered} of {total} answers by {rater} are saved. {onward}")


def _drop_typed_keys() -> None:
    """What was typed during the wait would be taken for scores."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
