"""Options that several commands take, and the resources that they name."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dialcli.cli import completing
from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.backends.catalog import Model
    from dialcli.backends.llm import LanguageModel
    from dialcli.tasks.loading import GivenTask
    from dialcli.workspace import Workspace

JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
WorkspaceOption = Annotated[
    Path | None, typer.Option("--workspace", metavar="FOLDER", help="Where corpora and runs are kept.")
]
CorpusOption = Annotated[
    str | None,
    typer.Option(
        "--corpus", metavar="NAME", help="The corpus, if there are several.", autocompletion=completing.corpora
    ),
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"] | None, typer.Option("--device", metavar="auto|cpu|cuda", help="Where models run.")
]
LlmOption = Annotated[
    str | None,
    typer.Option(
        "--llm",
        metavar="MODEL",
        help="A name from `dialcli models`, a tuned run, a GGUF file, or a server's URL.",
        autocompletion=completing.voices,
    ),
]
JudgeOption = Annotated[
    str | None,
    typer.Option("--judge-llm", metavar="MODEL", help="The model that judges.", autocompletion=completing.voices),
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


def given_task(name: str) -> "GivenTask":
    from dialcli.tasks.loading import GivenTask, load_task

    given = GivenTask.named(name)
    # The methods know their settings, and take seconds to load.
    if given.task.settings != load_task(given.task.extends).settings:
        from dialcli.methods.configuring import check_settings

        try:
            check_settings(given.task)
        except DialError as error:
            raise DialError(f"{name}: {error}") from error
    return given


def choose_llm(
    workspace: "Workspace", flag: str | None, device: str | None, *, yes: bool, default: str | None = None
) -> "Model":
    """A model that is here, or may be downloaded."""
    from dialcli.backends import catalog
    from dialcli.backends.tuned import find_llm
    from dialcli.settings import setting

    if name := setting("llm", flag) or default:
        model = find_llm(workspace, name)
        require_named(model, setting("llm", flag))
    else:
        from dialcli.backends.llama_loading import choose_device, free_gigabytes

        model = catalog.default(free_gigabytes(choose_device(device)))
    if model.needs_consent:
        ready = ", ".join(name for name, other in catalog.known().items() if not other.needs_consent)
        permit(model.download, yes=yes, remedy=f"run `dialcli models pull {model.name}`, or give --llm one of: {ready}")
    return model


def require_named(model: "Model", given: str | None) -> None:
    from dialcli.backends.served import destination_of

    if model.is_served and given != model.name and (destination := destination_of(model.name)).is_elsewhere:
        raise DialError(
            f"This would send your text to {destination.place}, which the command does not name. "
            f"Give --llm '{model.name}' to allow it, or give --llm a local model."
        )


def choose_voice(
    workspace: "Workspace", agent: str | None, flag: str | None, device: str | None, *, yes: bool
) -> "Model":
    """The model that one agent speaks through: its own, if it brings one. No setting sends a brief elsewhere."""
    from dialcli.agents.names import llm_of, voice_of

    if own := voice_of(workspace, agent) if agent else None:
        if flag and flag not in (own.label, own.label.partition("@")[0]):
            raise typer.BadParameter(f"{agent} brings its own language model. Leave this out.", param_hint="--llm")
        flag = own.label
    model = choose_llm(workspace, flag, device, yes=yes, default=llm_of(workspace, [agent] if agent else []))
    require_named(model, flag)
    return model


def open_llm(
    workspace: "Workspace", flag: str | None, device: str | None, *, yes: bool, default: str | None = None
) -> "LanguageModel":
    from dialcli.backends.opening import open_model

    return open_model(choose_llm(workspace, flag, device, yes=yes, default=default), device)


def permit(download: str, *, yes: bool, remedy: str = "or give --llm a smaller model") -> None:
    if not confirmed(f"{download} Fetch it?", yes=yes):
        raise DialError(f"{download} Add --yes, {remedy}.")


def confirmed(question: str, *, yes: bool) -> bool:
    """Nothing prompts without a terminal."""
    return yes or (sys.stdin.isatty() and typer.confirm(question, err=True))
