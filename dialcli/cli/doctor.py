"""`dialcli doctor`, which checks the backends and the workspace."""

import platform
import re
import sqlite3
from contextlib import suppress
from functools import partial

import typer

from dialcli import __version__
from dialcli.cli.options import DeviceOption, JsonOption, WorkspaceOption, open_workspace, workspace_folder
from dialcli.errors import DialError


def doctor(
    context: typer.Context, device: DeviceOption = None, workspace: WorkspaceOption = None, as_json: JsonOption = False
) -> None:
    """Show what is installed and where it runs, and check the workspace."""
    from dialcli import settings
    from dialcli.backends import catalog
    from dialcli.backends.health import check_backends
    from dialcli.cli import output

    backends, (corpora, runs, problems) = check_backends(device), _checked(context)
    default_llm = catalog.default(backends["llama.cpp"].free_gigabytes or 0)
    facts = {
        "dialcli": __version__,
        "python": platform.python_version(),
        "workspace": str(workspace_folder(context)),
        "cache": str(settings.cache_folder()),
        "config": str(settings.config_file()),
        "llm": re.sub(r"(?<=//).*@|\?.*", "", settings.setting("llm") or "") or default_llm.name,
        "models": [name for name, model in catalog.known().items() if model.path.exists()],
        "corpora": corpora,
        "runs": runs,
    }
    if as_json:
        output.print_json(facts | {"backends": backends, "problems": problems})
    else:
        for name, fact in facts.items():
            output.say(f"{name:10} {fact if isinstance(fact, str) else ', '.join(fact) or 'none'}")
        output.say()
        output.table(
            ["backend", "version", "device"],
            [[name, each.version, each.device or "broken"] for name, each in backends.items()],
        )
        for name, each in backends.items():
            if each.problem:
                output.say(f"{name}: {each.problem}", "red")
            if each.remedy:
                output.say(f"{name} does not use the NVIDIA card. To mend that: {each.remedy}")
        for problem in problems:
            output.say(problem, "red")
    if problems or any(each.problem for each in backends.values()):
        raise typer.Exit(1)


def _checked(context: typer.Context) -> tuple[list[str], list[str], list[str]]:
    """The workspace's corpora, its runs, and what is damaged in it."""
    from dialcli.rehearsal.session import Rehearsal
    from dialcli.workspace import checking

    try:
        opened = open_workspace(context)
    except DialError as error:
        return [], [], [str(error)]
    corpora, problems = list[str](), list(checking.problems(opened))
    # If the file itself is damaged, that has been found.
    with suppress(sqlite3.DatabaseError):
        corpora = list(opened.corpora.tasks())
        for id in opened.rehearsals.ids():
            problems += checking.failure_of(partial(Rehearsal.open, opened, id))
    return corpora, opened.runs.names(), problems
