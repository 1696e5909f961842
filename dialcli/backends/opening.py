"""The one way to a language model."""

from dialcli.backends import catalog
from dialcli.backends.llm import LanguageModel


def open_model(model: catalog.Model, device: str | None, *, for_chat: bool = False) -> LanguageModel:
    """Connect to the model's server, or load it in llama.cpp. Each backend is imported only when it is needed.

    `for_chat` allows a KV-cache shift, with which replies depend a little on earlier prompts. It also has a server
    stream a single reply, which can then be shown as it forms.
    """
    if model.is_served:
        from dialcli.backends.server import Server

        return Server(model.name, streams=for_chat)
    from dialcli.backends.llama import Llama

    return Llama(model, device, shifts_cache=for_chat)
