"""What a server says of a model, and where its prompts end up. Nothing here sends a prompt."""

import re
from dataclasses import dataclass
from typing import Any

import msgspec

from dialcli.backends.server_client import Address, Client, Unanswered
from dialcli.errors import DialError, listed, unknown
from dialcli.files import digest

_NOT_OLLAMA = ("llamacpp", "vllm")
_CLOUD_TAG = re.compile(r":(?:[^:/]*-)?cloud\s*$", re.IGNORECASE)
_CLOUD = "https://ollama.com"
_SIZE = re.compile(r"(\d+(?:\.\d+)?)([KMBT])")
_BILLIONS = {"K": 1e-6, "M": 1e-3, "B": 1, "T": 1e3}
_USUAL_WINDOW, _USUAL_BILLIONS = 4096, 8
"""Where the server does not say."""


class _Model(msgspec.Struct):
    id: str
    owned_by: str | None = None
    """Ollama gives the model's namespace here, and so cannot be told by it."""
    max_model_len: int | None = None
    """vLLM's."""
    meta: dict[str, Any] | None = None
    """llama-server's."""


class _Models(msgspec.Struct):
    data: list[_Model] | None


class _OllamaModel(msgspec.Struct):
    name: str
    digest: str = ""
    remote_host: str = ""
    context_length: int = 0
    details: dict[str, Any] | None = None


class _OllamaModels(msgspec.Struct):
    models: list[_OllamaModel]


@dataclass(frozen=True)
class Destination:
    place: str
    is_elsewhere: bool

    @property
    def notice(self) -> str:
        return f"Prompts, with your words in them, go to {self.place}."


def destination_of(url: str) -> Destination:
    """A server on another machine is not asked."""
    address = Address.parse(url)
    return Served.at(url).destination if address.is_local else Destination(address.root, True)


@dataclass(frozen=True)
class Served:
    address: Address
    client: Client
    _model: _Model
    _in_ollama: _OllamaModel | None

    @classmethod
    def at(cls, url: str) -> "Served":
        address = Address.parse(url)
        client = Client(address.root)
        model = _chosen(client.ask("/models", _Models).data or [], address)
        served = cls(
            address, client, model, None if model.owned_by in _NOT_OLLAMA else _ask_ollama(client, "tags", model)
        )
        if served._forwarded_to and not address.model:
            raise DialError(
                f"{address.root} serves only {model.id}, and would send your text on to {served._forwarded_to}. "
                f"Give --llm '{address.root}#{model.id}' to allow that, or load a local model there."
            )
        return served

    @property
    def id(self) -> str:
        return self._model.id

    @property
    def kind(self) -> str:
        return "ollama" if self._in_ollama or self._model.owned_by == "library" else self._model.owned_by or ""

    @property
    def key(self) -> str:
        """Without the host, so that the same model on another one carries on the same work."""
        return digest("server", self.id, self._in_ollama.digest if self._in_ollama else self._meta.get("size"))

    @property
    def destination(self) -> Destination:
        if self._forwarded_to:
            return Destination(f"{self._forwarded_to}, by way of {self.address.root}", True)
        # Even on this machine it may be a tunnel or a proxy, so nothing more is promised.
        return Destination(f"the server at {self.address.root}", not self.address.is_local)

    @property
    def billions(self) -> float:
        size = _SIZE.fullmatch(str(((self._in_ollama and self._in_ollama.details) or {}).get("parameter_size")))
        return float(size[1]) * _BILLIONS[size[2]] if size else self._meta.get("n_params", 0) / 1e9 or _USUAL_BILLIONS

    def window(self) -> int:
        """Ollama cuts a longer prompt in silence, and tells its limit only once the model is loaded."""
        loaded = _ask_ollama(self.client, "ps", self._model) if self._in_ollama else None
        said = self._model.max_model_len or self._meta.get("n_ctx") or (loaded and loaded.context_length)
        return int(said or _USUAL_WINDOW)

    @property
    def _meta(self) -> dict[str, Any]:
        return self._model.meta or {}

    @property
    def _forwarded_to(self) -> str:
        """Ollama forwards a model with a cloud tag, and also a copy of one under any other name."""
        return (self._in_ollama.remote_host if self._in_ollama else "") or _CLOUD * bool(_CLOUD_TAG.search(self.id))


def _ask_ollama(client: Client, what: str, model: _Model) -> _OllamaModel | None:
    """None from any other server."""
    try:
        return next((each for each in client.ask(f"/api/{what}", _OllamaModels).models if each.name == model.id), None)
    except Unanswered:
        raise
    except DialError:
        return None


def _chosen(models: list[_Model], address: Address) -> _Model:
    known = {each.id: each for each in models}
    if not known:
        raise DialError(f"{address.root} serves no model. Load one there.")
    if not address.model and len(known) > 1:
        raise DialError(
            f"{address.root} serves {listed(known)}. Name one, as in --llm '{address.root}#{models[0].id}'."
        )
    if model := known.get(address.model or models[0].id) or known.get(f"{address.model}:latest"):
        return model
    raise unknown("model on that server", address.model, known)
