"""Options that several commands take, and the resources that they name."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.backends.catalog import Model
    from dialcli.backends.llm import LanguageModel
    from dialcli.workspace import Workspace

JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
WorkspaceOption = Annotated[
    Path | None, typer.Option("--workspace", metavar="FOLDER", help="Where corpora and runs are kept.")
]
CorpusOption = Annotated[str | None, typer.Option("--corpus", metavar="NAME", help="The corpus, if there are several.")]
DeviceOption = Annotated[str | None, typer.Option("--device", metavar="auto|cpu|cuda", help="Where models run.")]
LlmOption = Annotated[
    str | None, typer.Option("--llm", metavar="MODEL", help="A name from `dialcli models`, or a GGUF file.")
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Download a model of 1 GB or more without asking.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, max=2**32 - 1, metavar="N", help="The random seed.")]


def inherited(context: typer.Context, name: str) -> object:
    """An option's value, whether it stands after the command or before it."""
    value = context.params.get(name)
    return value or (inherited(context.parent, name) if context.parent else None)  # type: ignore[arg-type]


def workspace_folder(context: typer.Context) -> Path:
    from dialcli import settings

    flag = inherited(context, "workspace")
    return settings.workspace_folder(Path(str(flag)) if flag else None)


def open_workspace(context: typer.Context, folder: Path | None = None) -> "Workspace":
    from dialcli.workspace import Workspace

    workspace = Workspace(folder or workspace_folder(context))
    context.call_on_close(workspace.close)
    return workspace


def choose_llm(flag: str | None, device: str | None, *, yes: bool, default: str | None = None) -> "Model":
    """A model that is here, or may be downloaded."""
    from dialcli.backends import catalog
    from dialcli.settings import setting

    if name := setting("llm", flag) or default:
        model = catalog.find(name)
    else:
        from dialcli.backends.llama import choose_device

        model = catalog.default(on_gpu=choose_device(device) == "cuda")
    if model.needs_consent and not yes:
        _ask_to_download(model)
    return model


def open_llm(flag: str | None, device: str | None, *, yes: bool, default: str | None = None) -> "LanguageModel":
    from dialcli.backends.llama import Llama

    return Llama(choose_llm(flag, device, yes=yes, default=default), device)


def _ask_to_download(model: "Model") -> None:
    from dialcli.backends import catalog

    download = f"{model.title} is a download of {model.gigabytes:g} GB, under the {model.licence}."
    if not (sys.stdin.isatty() and typer.confirm(f"{download} Fetch it?", err=True)):
        ready = ", ".join(name for name, other in catalog.known().items() if not other.needs_consent)
        raise DialError(f"{download} Add --yes, run `dialcli models pull {model.name}`, or give --llm one of: {ready}.")
