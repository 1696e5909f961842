"""`dialcli export`, which prints a corpus as JSON Lines."""

import sys
from typing import Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import JsonOption, WorkspaceOption, open_workspace


def export(
    context: typer.Context,
    corpus: Annotated[
        str | None,
        typer.Argument(
            metavar="CORPUS", help="May be left out if there is only one.", autocompletion=completing.corpora
        ),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a corpus as JSON Lines, for `ingest` to read."""
    from dialcli import progress
    from dialcli.cli import output
    from dialcli.ingest.dialogue_lines import to_line
    from dialcli.taskspec.loading import load_task
    from dialcli.workspace.labels import PROMPTS

    opened = open_workspace(context)
    found = opened.corpora.get(corpus)
    task = load_task(found.task, opened)
    entries = found.entries if sys.stdout.isatty() else progress.each("Exporting", found.entries)
    for dialogue in opened.corpora.read(found, entries):
        prompts = opened.labels.get(found.name, dialogue.id, PROMPTS)
        output.print_line(to_line(dialogue, task, prompts))
