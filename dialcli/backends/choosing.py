"""Chooses the language model that a command or a script will use, and asks before a large download."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dialcli.backends import catalog
from dialcli.backends.llm import LanguageModel
from dialcli.backends.opening import open_model
from dialcli.backends.served import destination_of
from dialcli.backends.tuned import find_llm
from dialcli.errors import DialError
from dialcli.settings import setting
from dialcli.workspace import Workspace

Consent = bool | Callable[[str], bool]
"""Whether a large download is allowed, or a function that is asked."""
LlmName = str | LanguageModel | None
"""What `--llm` takes, or a model that is open already."""


@dataclass(frozen=True)
class LlmChoice:
    """This stands for the model that `llm` names, or else the settings, `default` or the catalog. It opens it once."""

    workspace: Workspace
    llm: LlmName = None
    device: str | None = None
    yes: Consent = False
    default: str | None = None

    @property
    def name(self) -> str | None:
        """Return the name that the user gave, as an argument or a setting."""
        return setting("llm", self.llm) if isinstance(self.llm, str | None) else None

    @cached_property
    def model(self) -> catalog.Model:
        """Return the model's entry, once it is known to be here or its download is allowed."""
        if name := self.name or self.default:
            model = find_llm(self.workspace, name)
            require_named(model, self.name)
        else:
            from dialcli.backends.llama_loading import choose_device, free_gigabytes

            model = catalog.default(free_gigabytes(choose_device(self.device)))
        if model.needs_consent:
            ready = ", ".join(name for name, other in catalog.known().items() if not other.needs_consent)
            self.permit(model.download, f"run `dialcli models pull {model.name}`, or give --llm one of: {ready}")
        return model

    def open(self) -> LanguageModel:
        """Return the model, which is loaded the first time."""
        return self._opened

    def permit(self, download: str, remedy: str = "or give --llm a smaller model") -> None:
        """Raise unless the download that is described is allowed."""
        if not (self.yes(f"{download} Fetch it?") if callable(self.yes) else self.yes):
            raise DialError(f"{download} Add --yes, {remedy}.")

    @cached_property
    def _opened(self) -> LanguageModel:
        return open_model(self.model, self.device) if isinstance(self.llm, str | None) else self.llm


def require_named(model: catalog.Model, given: str | None) -> None:
    """Raise if the model is served by another machine that the user did not name."""
    if model.is_served and given != model.name and (destination := destination_of(model.name)).is_elsewhere:
        raise DialError(
            f"This would send your text to {destination.place}, which the command does not name. "
            f"Give --llm '{model.name}' to allow it, or give --llm a local model."
        )
