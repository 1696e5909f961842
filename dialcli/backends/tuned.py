"""Runs as language models."""

import msgspec

from dialcli.backends import catalog
from dialcli.errors import DialError
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run, damaged


def tuned_by(run: Run) -> catalog.Model:
    """Return the model that a run fine-tuned, with its adapter. Raise if it has none, or is damaged."""
    if not run.has_adapter:
        raise DialError(f"{run.name} tuned no language model. Give --llm a model, or a run of sft, varmi or archer.")
    if not (path := run.folder / catalog.ADAPTER).is_file():
        raise damaged(run.reference, f"{path.name} is missing")
    run.verify()
    try:
        base = catalog.find(run.record.report.llm or "")
    except DialError as error:
        raise DialError(f"{run.name} needs the model that it was tuned from. {error}") from error
    tuning = catalog.Tuning(run.reference, run.folder)
    return msgspec.structs.replace(base, tuning=tuning, checkpoint=run.record.report.checkpoint)


def run_behind(workspace: Workspace, llm: str | None) -> Run | None:
    """Return the run that a value of `--llm` names, or None. A model's name outranks a run's."""
    if llm and llm not in catalog.known() and workspace.runs.versions(llm.partition("@")[0]):
        return workspace.runs.get(llm)
    return None


def find_llm(workspace: Workspace, name: str) -> catalog.Model:
    """Return the entry for what `--llm` names: a model, a GGUF file, a server, or a run that fine-tuned one."""
    return tuned_by(run) if (run := run_behind(workspace, name)) else catalog.find(name)
