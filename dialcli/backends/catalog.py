"""Language models by name."""

import re
import tomllib
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec

from dialcli.backends.llm import usual_prompt_tokens
from dialcli.backends.server_client import Address
from dialcli.errors import DialError, unknown
from dialcli.files import digest
from dialcli.settings import cache_folder

UNASKED_GIGABYTES = 1.0
ADAPTER = "adapter.gguf"
CONTEXT_GIGABYTES = 2.0
"""What the KV caches and the scratch memory of an 8B model take on a card, with a margin."""
_PART = re.compile(r"(.+)-\d{5}-of-((?!0{5})\d{5})\.gguf")


class Tuning(msgspec.Struct, frozen=True):
    """A tuning names the run whose LoRA adapter is applied to a model."""

    name: str
    folder: Path
    """Holds the adapter, for llama.cpp and for peft."""


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model entry says where a language model lies or comes from, without loading it."""

    name: str
    title: str = ""
    repo: str | None = None
    file: str | None = None
    checkpoint: str | None = None
    billions: float | None = None
    gigabytes: float | None = None
    checkpoint_gigabytes: float | None = None
    licence: str = ""
    prompt_tokens: int | None = None
    default_on: str | None = None
    tuned_on: str | None = None
    tuning: Tuning | None = None

    @property
    def label(self) -> str:
        """Return the name that `--llm` takes, which for a fine-tuned model is its run's."""
        return self.tuning.name if self.tuning else self.name

    @property
    def is_served(self) -> bool:
        """Tell whether the name is a server's URL."""
        return self.name.lower().startswith(("http://", "https://"))

    @property
    def untuned(self) -> "Model":
        """Return the same entry without its adapter."""
        return msgspec.structs.replace(self, tuning=None)

    @property
    def source(self) -> str | None:
        """Return the checkpoint that the model can be fine-tuned from, or None if none is known."""
        return self.checkpoint or (None if self.file else self.repo or None)

    @property
    def path(self) -> Path:
        """Return the path of its GGUF file, or of a split one's first part. llama.cpp finds the others by name."""
        if self.repo is None:
            return Path(self.name)
        first = parts_of(Path(self.file or self.name))[0].name
        ending = first.removeprefix(stem_of(first)) if self.file else ".gguf"
        return cache_folder() / "models" / f"{self.name}{ending}"

    @property
    def size(self) -> int:
        """Return the bytes in all the parts of a model that is here, and raise if one is missing."""
        if missing := [part for part in parts_of(self.path) if not part.exists()]:
            raise DialError(f"{missing[0]} is missing. Put every part of the GGUF file in one folder.")
        return sum(part.stat().st_size for part in parts_of(self.path))

    @property
    def download(self) -> str:
        """Return the sentences that tell the user the size of the download and the model's licence."""
        lacking = ""
        if self.checkpoint_gigabytes:
            lacking = f" ({self.checkpoint_gigabytes} GB where the hub lacks its GGUF file)"
        return f"{self.title} is a download of {self.gigabytes:g} GB{lacking}. Its licence: {self.licence}."

    def usual_prompt(self, billions: float) -> int:
        """Return the prompt length in tokens that the catalog gives, or else the one for a model of this size."""
        return self.prompt_tokens or usual_prompt_tokens(billions)

    @property
    def key(self) -> str:
        """Return the cache key that tells this model's output from another's. Its files must be here."""
        if self.tuning:
            return digest(self.untuned.key, zlib.crc32((self.tuning.folder / ADAPTER).read_bytes()))
        if self.name in catalog():
            # The size tells a published file from one that was converted here.
            size = self.size
            return digest(self.repo, self.file, size) if self.checkpoint_gigabytes else digest(self.repo, self.file)
        return digest(self.path.name, self.size, self.path.stat().st_mtime)

    @property
    def needs_consent(self) -> bool:
        """Tell whether the model has yet to be downloaded, and is too large to fetch without asking."""
        return not self.path.exists() and (self.gigabytes or 0) >= UNASKED_GIGABYTES


@cache
def catalog() -> dict[str, Model]:
    """Return the models that `catalog.toml` lists, by name."""
    entries = tomllib.loads((files("dialcli_models") / "catalog.toml").read_text(encoding="utf-8"))
    return {name: msgspec.convert(entry | {"name": name}, Model) for name, entry in entries.items()}


def known() -> dict[str, Model]:
    """Return the catalog's models, and whatever else was pulled, by name."""
    firsts = [path.name for path in sorted((cache_folder() / "models").glob("*.gguf")) if path == parts_of(path)[0]]
    pulled = {stem_of(file): Model(stem_of(file), repo="", file=file) for file in firsts}
    return catalog() | {name: model for name, model in pulled.items() if name not in catalog()}


def default(free_gigabytes: float) -> Model:
    """Return the default for a GPU if it fits in the memory free on one that llama.cpp can use, else that for a CPU."""
    large, small = (next(each for each in catalog().values() if each.default_on == place) for place in ("gpu", "cpu"))
    return large if (large.gigabytes or 0) + CONTEXT_GIGABYTES <= free_gigabytes else small


def default_to_tune(*, on_gpu: bool) -> Model:
    """Return the catalog's model that is fine-tuned on a GPU, or on a CPU, when the user names none."""
    return next(model for model in catalog().values() if model.tuned_on == ("gpu" if on_gpu else "cpu"))


def find(name: str) -> Model:
    """Return a model by its name, the path of its GGUF file or the URL of its server."""
    if Model(name).is_served:
        Address.parse(name)
        return Model(name)
    if name in known():
        return known()[name]
    if Path(name).expanduser().is_file():
        # The parts of a split file are found by their names, which a link into the hub's cache would lose.
        path = Path(name).expanduser()
        return Model(str(parts_of(path.absolute())[0] if _PART.fullmatch(path.name) else path.resolve()))
    raise DialError(f"{unknown('model', name, known())} The path of a GGUF file, or a server's URL, also serves.")


def parts_of(path: Path) -> list[Path]:
    """Return all the files of a GGUF, which may be split, from any one of them."""
    if not (split := _PART.fullmatch(path.name)):
        return [path]
    return [path.with_name(f"{split[1]}-{number:05}-of-{split[2]}.gguf") for number in range(1, int(split[2]) + 1)]


def stem_of(file: str) -> str:
    """Return a GGUF file's name without its extension, and without the part numbers of a split one."""
    return split[1] if (split := _PART.fullmatch(file)) else file.removesuffix(".gguf")
