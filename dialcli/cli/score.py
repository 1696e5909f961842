"""`dialcli score`, which measures a table of replies against their references."""

from pathlib import Path
from typing import Annotated

import typer

from dialcli.cli.options import JsonOption, WorkspaceOption
from dialcli.errors import DialError


def score(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV or JSON Lines file, with a row a reply.")],
    reference: Annotated[str, typer.Option(metavar="COLUMN", help="What was really said.")],
    reply: Annotated[list[str], typer.Option(metavar="COLUMN", help="An agent's replies; repeat it for each agent.")],
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Each row's conversation, for intervals that respect it.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a table of replies by METEOR and ROUGE."""
    from dialcli.cli import output
    from dialcli.cli.report import show_results
    from dialcli.evaluation.meteor import Meteor
    from dialcli.evaluation.reply_scores import Replies, score_replies
    from dialcli.progress import note

    replies = Replies.read(file, reference, reply, group)
    if replies.left_out:
        note(f"Left out rows with no reference: {replies.left_out:,}.")
    for agent, count in replies.empty.items():
        if count:
            note(f"Empty replies under {agent}, which score 0: {count:,}.")
    meteor, failure = None, None
    try:
        meteor = Meteor.open()
    except DialError as error:
        failure = error
    results, differences = score_replies(replies, meteor)
    if as_json:
        counts = {"left_out": replies.left_out, "empty": replies.empty}
        output.print_json({"results": results, "differences": differences} | counts)
    else:
        output.say(f"Each {group} is a case" if group else "Each row is a case of its own (see --group)", "bold")
        # Papers give these figures to four decimals.
        show_results(results, differences, ".4f")
    if failure:
        raise failure
