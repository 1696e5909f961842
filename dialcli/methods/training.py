"""From a request to a saved run."""

import datetime
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import msgspec

from dialcli import progress
from dialcli.backends import device
from dialcli.backends.encoder import Encoder
from dialcli.errors import DialError, unknown
from dialcli.experience.embeddings import Embedder
from dialcli.experience.features import EmbeddingFeatures
from dialcli.experience.relations import RelationalFeatures
from dialcli.experience.transitions import build_transitions
from dialcli.files import digest
from dialcli.methods import BASELINES, method_type
from dialcli.methods.calibration import Calibration, HeldOut
from dialcli.methods.ranking import Job, RankingMethod
from dialcli.tasks import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run, RunRecord

PRESETS = ("default", "paper")
_RECORDED_PACKAGES = ("dialcli", "torch", "numpy", "scipy", "nltk", "tokenizers", "sentence-transformers")


@dataclass(frozen=True)
class Request:
    method: str
    corpus: str | None = None
    domains: Sequence[str] = ()
    name: str | None = None
    preset: str = "default"
    seed: int = 0
    overrides: Mapping[str, Any] = field(default_factory=dict)
    calibration: str | None = None
    device: str | None = None

    @property
    def run_name(self) -> str:
        parts = [self.method, *self.domains, *[self.preset] * (self.preset != "default")]
        return self.name or re.sub(r"[^\w.-]+", "-", "-".join(parts))


def configure(method: str, preset: str, overrides: Mapping[str, Any]) -> RankingMethod:
    kind = method_type(method)
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    for name in overrides:
        if name not in kind.__struct_fields__:
            raise unknown(f"setting of {method}", name, kind.__struct_fields__)
    try:
        return msgspec.convert({**(kind.paper if preset == "paper" else {}), **overrides}, kind)
    except msgspec.ValidationError as error:
        raise DialError(f"A setting of {method} cannot be used: {error}.") from error


def train(workspace: Workspace, request: Request) -> Run:
    started = time.monotonic()
    corpus = workspace.corpora.get(request.corpus)
    method = configure(request.method, request.preset, request.overrides)
    domains = sorted(set(request.domains) or corpus.domains)
    if not (entries := corpus.select("train", domains)):
        usable = sorted({entry.domain for entry in corpus.select("train")})
        raise DialError(f"The training split has no case in {', '.join(domains)}. It has: {', '.join(usable)}.")
    if request.run_name in BASELINES:
        raise DialError(f"'{request.run_name}' is the name of a baseline. Give another --name.")
    workspace.runs.check_name(request.run_name, corpus.name)
    calibration = _reused_calibration(workspace, request, method)
    where = device.torch_device(request.device)
    embedder = Embedder(Encoder(method.encoder, request.device), workspace.embeddings)

    progress.note(f"Training {request.run_name} on {len(entries)} dialogues of {corpus.name}.")
    task, dialogues = load_task(corpus.task), list(workspace.corpora.read(corpus, entries))
    trained_on = {entry.id: entry.digest for entry in entries}
    generated = {
        state: texts for state, texts in workspace.candidates.by_state(corpus.name).items() if state[0] in trained_on
    }
    features = RelationalFeatures.fit(dialogues) if method.features == "relations" else EmbeddingFeatures()
    transitions = build_transitions(dialogues, generated, task, features, embedder, method, request.seed)
    held_out = HeldOut.select(workspace, corpus, domains, (), trained_on)

    config = msgspec.to_builtins(method) | {"encoder": embedder.encoder.name}
    shaped_by = [(each.context, each.goal) for each in dialogues], trained_on, sorted(generated.items()), task
    key = digest(request.method, config, request.seed, embedder.encoder.key, shaped_by)
    with workspace.runs.checkpoints(key) as folder:
        fitted = method.fit(
            Job(task, features, embedder, transitions, held_out, request.seed, where, folder, calibration)
        )
        record = RunRecord(
            method=request.method,
            preset=request.preset,
            corpus=corpus.name,
            task=task.name,
            domains=domains,
            seed=request.seed,
            encoder=embedder.encoder.name,
            config=config,
            created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - started, 1),
            versions={name: version(name) for name in _RECORDED_PACKAGES},
            trained_on=trained_on,
            validated_on=fitted.calibration.dialogues if fitted.calibration else {},
            report=fitted.report
            | {"transitions": len(transitions.rewards), "states_with_generated": len(generated), "device": where},
        )
        with workspace.runs.create(request.run_name, record) as run_folder:
            fitted.model.save(run_folder)
            if fitted.calibration:
                fitted.calibration.save(run_folder)
    return workspace.runs.get(f"{request.run_name}@{run_folder.name}")


def _reused_calibration(workspace: Workspace, request: Request, method: RankingMethod) -> Calibration | None:
    if request.calibration is None:
        return None
    if not method.calibrates:
        raise DialError(f"{request.method} does not calibrate its rewards. Leave --calibration out, or train rol.")
    calibration = Calibration.load(workspace.runs.get(request.calibration).folder)
    if calibration is None:
        raise DialError(
            f"{request.calibration} has no calibration. Run `dialcli calibrate {request.calibration}` first."
        )
    if not calibration.trusted:
        progress.note(f"Using the line of {request.calibration} as asked. {calibration.verdict}")
    return calibration
