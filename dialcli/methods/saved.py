"""A saved run, brought back to be used or calibrated."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import safetensors.torch
import torch

from dialcli.backends import device
from dialcli.backends.encoder import Encoder, encoder_checksum
from dialcli.errors import DialError
from dialcli.experience.embeddings import Embedder
from dialcli.methods.calibration import Calibration, CannotCalibrate, HeldOut, calibrate
from dialcli.methods.configuring import configure
from dialcli.methods.method import Model
from dialcli.methods.model import RankingModel
from dialcli.tasks import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.caches import EmbeddingStore
from dialcli.workspace.runs import WEIGHTS, Run, damaged


def load_model(run: Run, store: EmbeddingStore | None, device_flag: str | None = None) -> Model | None:
    method = configure(run.record.method, "default", run.record.config)
    run.verify()
    for name, expected in run.record.encoders.items():
        if encoder_checksum(name) != expected:
            raise DialError(
                f"{run.reference} was trained with other weights than the encoder {name} now has. "
                "Restore that encoder, or train the run again."
            )
    embedder = Embedder(Encoder(run.record.encoder, device_flag), store)
    try:
        _require_finite(run.folder / WEIGHTS)
        return method.load(run.folder, load_task(run.record.task), embedder, device.torch_device(device_flag))
    except torch.OutOfMemoryError:
        raise
    except (OSError, safetensors.SafetensorError, msgspec.DecodeError, KeyError, ValueError, RuntimeError) as error:
        raise damaged(run.reference, error) from error


def _require_finite(path: Path) -> None:
    """Also of runs that carry no checksum."""
    for name, tensor in safetensors.torch.load_file(path).items() if path.exists() else ():
        if not tensor.isfinite().all():
            raise ValueError(f"{name} holds numbers that are not finite")


def calibrate_run(workspace: Workspace, run: Run, targets: Sequence[str], device_flag: str | None) -> Calibration:
    """Measure the run's line, and keep it for `train rol --calibration`."""
    record = run.record
    corpus = workspace.corpora.get(record.corpus)
    model = load_model(run, workspace.embeddings(corpus.sources), device_flag)
    if not isinstance(model, RankingModel):
        raise DialError(f"{run.name} is no ranker, and only a ranker has an agreement line. Calibrate a run of rol.")
    if inside := sorted(set(targets) & set(record.domains)):
        raise DialError(f"{run.name} was trained on {', '.join(inside)}. Give --target other domains.")
    held_out = HeldOut.select(workspace, corpus, record.domains, targets, record.trained_on)
    if empty := sorted(set(targets) - {entry.domain for entry in held_out.target}):
        raise DialError(f"There is no validation case in {', '.join(empty)}. Give --target other domains, or none.")
    try:
        calibration = calibrate(model, held_out, probit=record.config.get("probit", True))
    except CannotCalibrate as reason:
        raise DialError(f"Cannot calibrate {run.name}: {reason}") from reason
    if not workspace.database.read_only:
        calibration.save(run.folder)
    return calibration
