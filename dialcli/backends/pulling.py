"""How a language model gets onto this machine: as a published GGUF file, or converted from its checkpoint."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dialcli import progress
from dialcli.backends.catalog import Model, known, parts_of, stem_of
from dialcli.errors import DialError, unknown
from dialcli.files import is_writable, lock_beside, staged

_CHECKPOINT_FILES = ["*.json", "*.jinja", "model*.safetensors"]
_NOT_SERVED = (401, 403, 404)
"""The hub answers 401 for a repository that it lacks, and a mirror may answer 403."""


class NotServed(DialError):
    """The hub answered, but does not serve this repository or file."""


def to_pull(source: str) -> Model:
    """Return the entry of the model that `source` names, without fetching it.

    It is a known model's name, a checkpoint's folder, `OWNER/REPO` (a checkpoint) or `OWNER/REPO/FILE.gguf`.
    """
    if source in known():
        return known()[source]
    parts = source.split("/")
    if Path(source).is_dir():
        model = Model(Path(source).resolve().name.lower(), repo=source)
    elif len(parts) == 2 and not source.endswith(".gguf"):
        model = Model(parts[1].lower(), repo=source)
    elif len(parts) > 2 and source.endswith(".gguf") and not Path(source).exists():
        model = Model(stem_of(parts[-1]).lower(), repo="/".join(parts[:2]), file="/".join(parts[2:]))
    else:
        forms = "a checkpoint's folder, OWNER/REPO or OWNER/REPO/FILE.gguf"
        raise DialError(f"{unknown('model', source, known())} Or give {forms}.")
    if model.name in known():
        raise DialError(f"A model named '{model.name}' is there already. Use it, or see `dialcli models remove`.")
    return model


def pull(model: Model) -> Path:
    """Return the path of the model's GGUF file, which is fetched or converted if it is not here yet."""
    if model.path.exists():
        return model.path
    if not is_writable(model.path):
        raise DialError(
            f"{model.name} is not in {model.path.parent}, which is read-only. Set DIALCLI_CACHE to another."
        )
    with lock_beside(model.path):
        if not model.path.exists():
            with staged(model.path) as building:
                _build(model, building)
    return model.path


def _build(model: Model, building: Path) -> None:
    assert model.repo
    progress.note(f"Fetching {model.name} from {model.repo}{_size(model.gigabytes)}.")
    source = model.repo
    if model.file:
        try:
            return _fetch_gguf(model, building)
        except NotServed:
            if not (model.checkpoint and model.checkpoint_gigabytes):
                raise
        source = model.checkpoint
        progress.note(
            f"The hub does not serve that file, so it is made from {source}{_size(model.checkpoint_gigabytes)}."
        )
    checkpoint = fetch_checkpoint(source)
    from dialcli.backends.gguf_convert import convert

    convert(checkpoint, building, four_bits=bool(model.file))


def _size(gigabytes: float | None) -> str:
    return f" ({gigabytes:g} GB)" if gigabytes else ""


def _fetch_gguf(model: Model, building: Path) -> None:
    """The first part is put in place last, so a model that is there is whole."""
    import huggingface_hub

    assert model.repo and model.file
    with _from_the_hub(model.repo):
        # The hub client resumes nothing, so what a killed download left goes with the staging folder.
        first, *rest = (
            Path(huggingface_hub.hf_hub_download(model.repo, part.as_posix(), local_dir=building.parent / "hub"))
            for part in parts_of(Path(model.file))
        )
    for fetched, place in zip(rest, parts_of(model.path)[1:], strict=True):
        fetched.replace(place)
    first.replace(building)


def fetch_checkpoint(source: str) -> Path:
    """Return a checkpoint's folder: `source` itself, or the download of that repository of the hub.

    The hub is not asked again about one that is here.
    """
    import huggingface_hub

    if here := local_checkpoint(source):
        return here
    with _from_the_hub(source):
        return Path(huggingface_hub.snapshot_download(source, allow_patterns=_CHECKPOINT_FILES))


def local_checkpoint(source: str) -> Path | None:
    """Return the checkpoint's folder if it is here, or else None, as also after a download that broke off."""
    from huggingface_hub import try_to_load_from_cache

    if Path(source).expanduser().is_dir():
        return Path(source).expanduser()
    try:
        config = try_to_load_from_cache(source, "config.json")
    except ValueError as error:
        raise DialError(f"{source} is no folder and no OWNER/REPO. Give --set checkpoint one of these.") from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    needed = *shards, "tokenizer.json", "tokenizer_config.json"
    return folder if all((folder / name).exists() for name in needed) else None


@contextmanager
def _from_the_hub(repo: str) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError
    from huggingface_hub.utils import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        yield
    except GatedRepoError as error:
        raise DialError(f"{repo} is gated. Accept its terms on the hub, and set HF_TOKEN to your token.") from error
    except Exception as error:  # the hub client lets its HTTP library's own errors through
        others = ", ".join(name for name, model in known().items() if repo not in (model.repo, model.checkpoint))
        statuses = (getattr(getattr(each, "response", None), "status_code", None) for each in (error, error.__cause__))
        raise (NotServed if any(status in _NOT_SERVED for status in statuses) else DialError)(
            f"Cannot get {repo}: {str(error).strip().partition(chr(10))[0]}\n"
            f"Try again, or give --llm another model ({others}) or the path of a GGUF file."
        ) from error
