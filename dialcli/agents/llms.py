"""The language models that agents bring themselves, each opened once."""

from dataclasses import dataclass, field

from dialcli.agents.names import own_llm
from dialcli.backends import catalog
from dialcli.backends.llm import LanguageModel
from dialcli.backends.opening import open_model
from dialcli.errors import DialError
from dialcli.workspace import Workspace


@dataclass(frozen=True)
class AgentLlms:
    """This opens the language models that agents bring themselves, and keeps them open."""

    workspace: Workspace
    device: str | None
    _open: dict[str, LanguageModel] = field(default_factory=dict)

    def of(self, agent: str, shared: LanguageModel) -> LanguageModel:
        """Return the agent's own language model, or else the shared one."""
        own = own_llm(self.workspace, agent)
        return shared if own is None or own.label == shared.name else self._opened(own)

    def own(self, agent: str) -> LanguageModel | None:
        """Return the language model that the agent brings itself, or None if it brings none."""
        return self._opened(own) if (own := own_llm(self.workspace, agent)) else None

    def _opened(self, llm: catalog.Model) -> LanguageModel:
        if llm.needs_consent:
            raise DialError(f"{llm.label} takes {llm.gigabytes:g} GB. Run `dialcli models pull {llm.name}` first.")
        if llm.label not in self._open:
            self._open[llm.label] = open_model(llm, self.device)
        return self._open[llm.label]
