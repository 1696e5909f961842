"""`dialcli models` and its subcommands."""

from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import JsonOption, WorkspaceOption, inherited
from dialcli.errors import unknown

if TYPE_CHECKING:
    from dialcli.backends.catalog import Model

app = typer.Typer()


@app.callback(invoke_without_command=True)
def models(context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List, pull and remove language models."""
    if context.invoked_subcommand is None:
        list_models(context)


@app.command("list")
def list_models(context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the catalog, and what is on this machine."""
    from dialcli.backends import catalog
    from dialcli.cli import output

    known = catalog.known().values()
    if inherited(context, "as_json"):
        output.print_json({"models": [_summary(model) for model in known]})
        return
    rows = [
        [
            model.name,
            f"{model.gigabytes:g} GB" if model.gigabytes else "",
            model.licence,
            model.default_on or "",
            "yes" if model.path.exists() else "no",
        ]
        for model in known
    ]
    output.table(["model", "download", "licence", "default on", "here"], rows)


@app.command()
def pull(
    context: typer.Context,
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL",
            help="A catalog name, OWNER/REPO/FILE.gguf, or a checkpoint: OWNER/REPO or a folder.",
            autocompletion=completing.models,
        ),
    ],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fetch a GGUF, or convert a Llama or SmolLM3 checkpoint to one."""
    from dialcli.backends import pulling
    from dialcli.cli import output

    wanted = pulling.to_pull(model)
    path = pulling.pull(wanted)
    if inherited(context, "as_json"):
        output.print_json(_summary(wanted))
    else:
        output.say(f"{path} is ready. Use it with --llm {wanted.name}")


@app.command()
def remove(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model's name.", autocompletion=completing.models)],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a pulled model's GGUF file."""
    from dialcli.backends import catalog
    from dialcli.cli import output

    known = catalog.known()
    if model not in known:
        raise unknown("model", model, known)
    was_here = known[model].path.exists()
    for part in catalog.parts_of(known[model].path):
        part.unlink(missing_ok=True)
    if inherited(context, "as_json"):
        output.print_json({"removed": [model] if was_here else []})
    else:
        output.say(f"Removed {model}." if was_here else f"{model} is not on this machine.")


def _summary(model: "Model") -> dict[str, object]:
    about = {name: getattr(model, name) for name in ("name", "title", "gigabytes", "licence", "default_on")}
    return about | {"installed": model.path.exists(), "path": str(model.path)}
