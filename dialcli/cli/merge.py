"""`dialcli merge`, which gathers the candidates that shards wrote to other workspaces."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from dialcli.cli.options import JsonOption, WorkspaceOption, open_workspace
from dialcli.errors import DialError


def merge(
    context: typer.Context,
    folders: Annotated[list[Path], typer.Argument(metavar="WORKSPACE", help="Those that the shards were written to.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring in candidates from other workspaces."""
    from dialcli.cli import output
    from dialcli.data.candidates import merge_candidates
    from dialcli.workspace import DATABASE, Workspace

    for folder in (folder for folder in folders if not (folder / DATABASE).is_file()):
        raise DialError(f"{folder} is no workspace. Give the folders that the shards had as --workspace.")
    opened, added, foreign = open_workspace(context), 0, 0
    opened.require_writable()
    for folder in folders:
        with closing(Workspace(folder)) as other:
            new, unknown = merge_candidates(other, opened)
        added, foreign = added + new, foreign + unknown
    if as_json:
        output.print_json({"added": added, "left_out": foreign})
    else:
        output.say(f"Added the candidates of {added:,} states.")
        if foreign:
            output.say(f"Left out {foreign:,}, whose dialogues are not here. Ingest them under the same corpus name.")
