"""`dialcli runs` and its subcommands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import JsonOption, WorkspaceOption, confirmed, inherited, open_workspace
from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.agents.archives import RunArchive
    from dialcli.workspace.runs import Run

app = typer.Typer()
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="NAME, or NAME@VERSION.", autocompletion=completing.runs)
]


@app.callback(invoke_without_command=True)
def runs(context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List, show, export, import and remove runs."""
    if context.invoked_subcommand is None:
        list_runs(context)


@app.command("list")
def list_runs(context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List every version of every run."""
    from dialcli.cli import output

    opened = open_workspace(context)
    found = opened.runs.readable()
    if inherited(context, "as_json"):
        output.print_json({"runs": [_summary(run) for run in found]})
    elif found:
        rows = [
            [
                run.reference,
                run.record.method,
                run.record.corpus,
                len(run.record.trained_on),
                run.record.created[:16].replace("T", " "),
            ]
            for run in found
        ]
        output.table(["run", "method", "corpus", "dialogues", "created (UTC)"], rows)
    else:
        first = "" if opened.corpora.tasks() else "`dialcli ingest SOURCE`, then "
        output.say(f"There are no runs yet. Run {first}`dialcli train rol`.")


@app.command()
def show(
    context: typer.Context, run: RunArgument, workspace: WorkspaceOption = None, as_json: JsonOption = False
) -> None:
    """Show how a run was made."""
    import msgspec

    from dialcli.cli import charts, output

    found = open_workspace(context).runs.get(run)
    record = found.record
    if inherited(context, "as_json"):
        output.print_json(_summary(found) | msgspec.to_builtins(record))
    else:
        counts = {"trained on": f"{len(record.trained_on)} dialogues", "domains": ", ".join(record.domains)}
        facts = _summary(found) | counts | record.config | msgspec.to_builtins(record.report)
        output.table(
            ["", found.reference], [(name, value) for name, value in facts.items() if name not in charts.CURVES]
        )
        charts.learning_curve(record.report)


@app.command()
def export(
    context: typer.Context,
    run: RunArgument,
    file: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A new zip file.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a run with its task and adapter, for another machine."""
    from dialcli.agents.archives import export_run

    done = export_run(open_workspace(context), run, file)
    _show_archive(context, done, file, f"Wrote {', '.join(done.runs)} to {file}.")


@app.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `dialcli runs export`.")],
    name: Annotated[str | None, typer.Option(metavar="RUN", help="By default the name that it had.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a run that was exported."""
    from dialcli.agents.archives import import_run

    done = import_run(open_workspace(context), file, name=name)
    _show_archive(context, done, file, f"Imported {', '.join(done.runs)}.")


@app.command()
def remove(
    context: typer.Context,
    run: RunArgument,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove several versions without asking.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a version, or all versions of a name, with all that was made from them."""
    from dialcli.cli import output
    from dialcli.workspace.removal import remove_runs

    opened = open_workspace(context)
    references = opened.runs.references(run)
    if len(references) > 1 and not confirmed(f"Remove all {len(references)} versions of {run}?", yes=yes):
        raise DialError(
            f"Nothing was removed: {run} has {len(references)} versions. Name one, as in {references[0]}, "
            "or add --yes to remove all."
        )
    remaining, as_json = remove_runs(opened, references), bool(inherited(context, "as_json"))
    said = f"Removed {', '.join(references)}."
    output.with_notes({"removed": references} | vars(remaining), said, remaining.notes("it"), as_json=as_json)


def _show_archive(context: typer.Context, archive: "RunArchive", file: Path, done: str) -> None:
    from dialcli.cli import output

    text = ["It may hold transcript text.", *archive.text] if archive.holds_text else ["It holds no transcript text."]
    notes = [
        " ".join(text),
        "It names its corpus, its domains and the ids of the dialogues that it learnt from.",
        f"It needs {'; '.join(archive.needs)}.",
    ]
    output.with_notes(vars(archive) | {"file": str(file)}, done, notes, as_json=bool(inherited(context, "as_json")))


def _summary(run: "Run") -> dict[str, object]:
    names = "method", "preset", "corpus", "domains", "seed", "created", "seconds"
    about = {name: getattr(run.record, name) for name in names}
    return {"name": run.name, "version": run.version, **about, "folder": str(run.folder)}
