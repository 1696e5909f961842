"""`dialcli rank`, which scores candidate turns from stdin."""

import sys
from typing import Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import CorpusOption, DeviceOption, JsonOption, WorkspaceOption, open_workspace


def rank(
    context: typer.Context,
    run: Annotated[
        str,
        typer.Argument(
            metavar="RUN", help="A run, `bench`, `similarity` or `random`.", autocompletion=completing.agents
        ),
    ],
    corpus: CorpusOption = None,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score candidate turns, from stdin to stdout.

    Each line `{"context": TEXT, "history": [{"role": "agent"|"partner"|"other", "text": TEXT}],
    "candidates": [TEXT]}` gives a line `{"scores": [NUMBER], "best": INDEX}`. Nothing is stored.
    """
    from dialcli.agents.loaded import load_agent
    from dialcli.cli import output
    from dialcli.ingest.stdin_lines import read_choices

    ranker = load_agent(open_workspace(context), run, corpus=corpus, device=device).ranker
    for choice in read_choices(sys.stdin.buffer):
        [scores] = ranker.score([choice])
        output.print_json({"scores": scores, "best": scores.index(max(scores))})
