"""The one way to a language model."""

from dialcli.backends import catalog
from dialcli.backends.llm import LanguageModel


def open_model(model: catalog.Model, device: str | None, *, for_chat: bool = False) -> LanguageModel:
    """Each backend is imported only when it is needed."""
    if model.is_served:
        from dialcli.backends.server import Server

        return Server(model.name)
    from dialcli.backends.llama import Llama

    return Llama(model, device, slides=for_chat)
