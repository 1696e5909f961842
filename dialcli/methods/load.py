"""A saved run, brought back to be used."""

from pathlib import Path

import msgspec
import safetensors.torch
import torch

from dialcli.backends import device
from dialcli.backends.encoder import Encoder, encoder_checksum
from dialcli.data.features.embeddings import Embedder
from dialcli.errors import DialError
from dialcli.methods.base import TrainedModel
from dialcli.methods.registry import method_type
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.caches import EmbeddingStore
from dialcli.workspace.runs import WEIGHTS, Run, damaged


def load_model(
    workspace: Workspace | None, run: Run, store: EmbeddingStore | None, device_flag: str | None = None
) -> TrainedModel | None:
    """Return a run's model, once its files and encoders are known to be whole. A fine-tuned run has none."""
    task = load_task(run.record.task, workspace)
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
        method = msgspec.convert(run.record.config, method_type(run.record.method))
        return method.load(run.folder, task, embedder, device.torch_device(device_flag))
    except torch.OutOfMemoryError:
        raise
    except (OSError, safetensors.SafetensorError, msgspec.DecodeError, KeyError, ValueError, RuntimeError) as error:
        raise damaged(run.reference, error) from error


def _require_finite(path: Path) -> None:
    """Raise if a stored weight is not finite. This also catches damage in runs that carry no checksum."""
    for name, tensor in safetensors.torch.load_file(path).items() if path.exists() else ():
        if not tensor.isfinite().all():
            raise ValueError(f"{name} holds numbers that are not finite")
