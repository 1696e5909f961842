"""The slow things behind a rehearsal, each loaded when it is first needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from dialcli import progress
from dialcli.backends import catalog
from dialcli.backends.llm import LanguageModel
from dialcli.backends.opening import open_model
from dialcli.errors import DialError
from dialcli.rehearsal.matter import Papers, prepare
from dialcli.rehearsal.record import Matter, Rules, Setup
from dialcli.rehearsal.watching import Watched
from dialcli.tasks import Task, load_task
from dialcli.workspace import Workspace

if TYPE_CHECKING:
    from dialcli.agents.loading import Loader
    from dialcli.rehearsal.direct_host import DirectHost
    from dialcli.rehearsal.host import Host

    AnyHost = Host | DirectHost

_IMPROVISES_FROM_GIGABYTES = 1


def improvises(model: catalog.Model) -> bool:
    """Whether the model is large enough to word its own questions."""
    return model.is_served or (model.gigabytes or model.path.stat().st_size / 1e9) >= _IMPROVISES_FROM_GIGABYTES


@dataclass
class Backstage:
    workspace: Workspace
    llm: catalog.Model | None
    """None for a game whose agents need none."""
    corpus: str | None = None
    device: str | None = None
    _prepared: dict[Papers, Matter] = field(default_factory=dict)

    def fetch(self, task: Task) -> None:
        """Download whatever is missing, while the terminal is still free to show it."""
        from dialcli.backends.encoder import DEFAULT_ENCODER
        from dialcli.backends.entailment import DEFAULT_ENTAILMENT
        from dialcli.backends.onnx_model import exported

        exported("encoder", DEFAULT_ENCODER)
        if self.llm and not self.llm.is_served:
            catalog.pull(self.llm)
        if task.is_hearing:
            exported("entailment", DEFAULT_ENTAILMENT)

    def prepare(self, papers: Papers, rules: Rules) -> Setup:
        if papers not in self._prepared:
            self._prepared[papers] = prepare(papers, load_task(rules.task), self.loader)
        return Setup(self._prepared[papers], rules)

    def host(self, setup: Setup) -> "AnyHost":
        progress.doing("Loading the agent")
        from dialcli.rehearsal.direct_host import DirectHost
        from dialcli.rehearsal.host import Host

        rules, task = setup.rules, load_task(setup.rules.task)
        if not rules.llm:
            return DirectHost(setup, task, self.loader.player(rules.agent, task, rules.seed))
        # A rehearsal may be carried on with another model than it began with.
        if self.llm and rules.llm != self.llm.label:
            setup = replace(setup, rules=replace(rules, improvises=rules.improvises and improvises(self.llm)))
        if not task.is_hearing:
            agent = self.loader.speaker(rules.agent, task, self.model, rules.seed, improvises=setup.rules.improvises)
            return DirectHost(setup, task, agent)
        return Host.load(setup, self.loader, self.model)

    @cached_property
    def loader(self) -> "Loader":
        from dialcli.agents.loading import Loader

        return Loader(self.workspace, self.corpus, self.device, keeps_embeddings=False)

    @cached_property
    def model(self) -> LanguageModel:
        if self.llm is None:
            raise DialError("This needs a language model. Leave, and start again with --llm.")
        return Watched(open_model(self.llm, self.device, for_chat=True))
