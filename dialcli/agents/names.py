"""Which runs an agent's name stands for. This loads no model."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from dialcli.backends import catalog
from dialcli.backends.tuned import find_llm, run_behind, tuned_by
from dialcli.errors import DialError, unknown
from dialcli.methods import BASELINES, BENCH, FIXED, PROMPTED, REAL_PLANS, RESERVED, RULES, VOICES
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run, read_run

BENCH_TASK = "court"


class Name(NamedTuple):
    """`bench+sft` is `bench` in the voice of `sft`."""

    mind: str
    """Empty if the language model speaks by itself."""
    voice: str | None
    """A language model, or a run that is nothing else."""

    @classmethod
    def read(cls, workspace: Workspace, name: str) -> "Name":
        parts = name.split("+")
        if "" in parts:
            raise DialError(f"'{name}' lacks a name. Write one, or several as in {BENCH}+sft.")
        voices = [part for part in parts if _is_voice(workspace, part)]
        if len(voices) > 1:
            raise DialError(f"{name} has two language models. Keep {voices[0]} or {voices[1]}.")
        return cls("+".join(part for part in parts if part not in voices), next(iter(voices), None))

    @property
    def only_prompts(self) -> bool:
        """Whether it has neither planner nor ranker, and so must write every word."""
        return self.mind in ("", *PROMPTED)


def runs_of(workspace: Workspace, name: str, *, speaking: bool = False) -> list[Run]:
    """Every run that the agent draws on. To speak, it takes from `bench` whatever it lacks."""
    read = Name.read(workspace, name)
    runs = [run for part in part_names(read.mind, speaking) for run in runs_named(workspace, part)]
    return [*runs, *filter(None, [run_behind(workspace, read.voice)])]


def voice_of(workspace: Workspace, name: str) -> catalog.Model | None:
    """The language model that the agent brings itself: one in its name, or a backbone that it tuned."""
    if voice := Name.read(workspace, name).voice:
        return find_llm(workspace, voice)
    return next((tuned_by(run) for run in runs_of(workspace, name) if run.has_adapter), None)


def llm_of(workspace: Workspace, names: Sequence[str]) -> str | None:
    """The language model that the first such run learnt to steer, or was tuned from."""
    runs = (run for name in names for run in runs_of(workspace, name))
    return next((run.record.report["llm"] for run in runs if "llm" in run.record.report), None)


def part_names(mind: str, speaking: bool) -> list[str]:
    names = mind.split("+") if mind else []
    for part in names:
        if (part in REAL_PLANS and speaking) or (part in (*PROMPTED, *REAL_PLANS) and len(names) > 1):
            raise DialError(f"{part} is a baseline that cannot be used in this way. Name {BENCH}, or a run.")
    return [BENCH, *names] if speaking and mind not in ("", *PROMPTED) else names


def shipped_folder() -> Path:
    return Path(str(files("dialcli_models"))) / BENCH_TASK


def runs_named(workspace: Workspace, name: str) -> list[Run]:
    if name == BENCH:
        return [read_run(BENCH, 1, shipped_folder() / part) for part in ("planner", "ranker")]
    if name in RESERVED or name.startswith(f"{FIXED}:"):
        return []
    if name.partition("@")[0] not in (runs := workspace.runs.names()):
        first = "" if runs else " There is no run yet: run `dialcli ingest SOURCE`, then `dialcli train rol`."
        raise DialError(f"{unknown('run or agent', name, [*runs, BENCH, RULES, *PROMPTED, *BASELINES])}{first}")
    return [workspace.runs.get(name)]


def _is_voice(workspace: Workspace, part: str) -> bool:
    if workspace.runs.versions(part.partition("@")[0]):
        return workspace.runs.get(part).record.method in VOICES
    return part in catalog.known() and part not in RESERVED
