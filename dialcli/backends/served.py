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
    """A destination says where prompts end up, and whether that is known to be another machine."""

    place: str
    is_elsewhere: bool

    @property
    def notice(self) -> str:
        """Return the sentence that tells the user where their words go."""
        return f"Prompts, with your words in them, go to {self.place}."


def destination_of(url: str) -> Destination:
    """Return where prompts that are sent to this URL end up. A server on another machine is not asked."""
    address = Address.parse(url)
    return Served.at(url).destination if address.is_local else Destination(address.root, True)


@dataclass(frozen=True)
class Served:
    """This holds what a server says of one of its models, and the client that talks to it."""

    address: Address
    client: Client
    _model: _Model
    _in_ollama: _OllamaModel | None

    @classmethod
    def at(cls, url: str) -> "Served":
        """Ask a server about the model that the URL names, or about its only one.

        Raise if the server would forward prompts elsewhere, and the URL does not name the model.
        """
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
        """Return the name by which the server knows the model."""
        return self._model.id

    @property
    def kind(self) -> str:
        """Return `ollama`, or else the owner that the server gives the model, such as `llamacpp` or `vllm`."""
        return "ollama" if self._in_ollama or self._model.owned_by == "library" else self._model.owned_by or ""

    @property
    def key(self) -> str:
        """Return the model's cache key. It leaves out the host, so the same model on another carries on the work."""
        return digest("server", self.id, self._in_ollama.digest if self._in_ollama else self._meta.get("size"))

    @property
    def destination(self) -> Destination:
        """Return where the prompts end up: at this server, or at the host that it forwards them to."""
        if self._forwarded_to:
            return Destination(f"{self._forwarded_to}, by way of {self.address.root}", True)
        # Even on this machine it may be a tunnel or a proxy, so nothing more is promised.
        return Destination(f"the server at {self.address.root}", not self.address.is_local)

    @property
    def billions(self) -> float:
        """Return the number of parameters in billions, or a usual size if the server does not say."""
        size = _SIZE.fullmatch(str(((self._in_ollama and self._in_ollama.details) or {}).get("parameter_size")))
        return float(size[1]) * _BILLIONS[size[2]] if size else self._meta.get("n_params", 0) / 1e9 or _USUAL_BILLIONS

    def window(self) -> int:
        """Return the context window in tokens, or a usual one if the server does not say.

        Ollama cuts a longer prompt in silence, and tells its limit only once the model is loaded.
        """
        loaded = _ask_ollama(self.client, "ps", self._model) if self._in_ollama else None
        said = self._model.max_model_len or self._meta.get("n_ctx") or (loaded and loaded.context_length)
        return int(said or _USUAL_WINDOW)

    @property
    def _meta(self) -> dict[str, Any]:
        return self._model.meta or {}

    @property
    def _forwarded_to(self) -> str:
        """Ollama forwards a model with a cloud tag, and also a copy of one under any other name."""
        if self._in_ollama and self._in_ollama.remote_host:
            return self._in_ollama.remote_host
        return _CLOUD if _CLOUD_TAG.search(self.id) else ""


def _ask_ollama(client: Client, what: str, model: _Model) -> _OllamaModel | None:
    """Return the model's entry in Ollama's `/api/tags` or `/api/ps`. Any other server gives None."""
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
