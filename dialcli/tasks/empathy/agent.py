"""Builds the listeners: a policy that chooses prompts, and the language model that is given them."""

from typing import TYPE_CHECKING

from dialcli.agents.kind import AgentOptions, Agents
from dialcli.agents.names import Name
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Agent
from dialcli.errors import DialError
from dialcli.methods.registry import FEWSHOT, FIXED, RESERVED, RULES
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.prompt_actions import NONE, Prompts

if TYPE_CHECKING:
    from dialcli.agents.loading import Loader
    from dialcli.tasks.empathy.listener import Listener, Policy


class EmpathyAgents(Agents[EmpathyTask]):
    """A listener's policy is a run of PARL, one fixed prompt, chance, or the speaker's mood."""

    baselines = (RULES, FIXED)

    def build(self, name: str, loader: "Loader", options: AgentOptions) -> Agent:
        """Return the listener of this name."""
        return self.listener(name, self.policy(name, loader, options.seed), loader, options.open_llm(), options.seed)

    def listener(self, name: str, policy: "Policy", loader: "Loader", llm: LanguageModel, seed: int) -> "Listener":
        """Return a listener with this policy. It speaks through `llm` unless the name brings a model."""
        from dialcli.methods.parl.backbone import Backbone
        from dialcli.tasks.empathy.listener import Listener

        llm = loader.llms.of(name, llm)
        if Name.read(loader.workspace, name).policy == FEWSHOT:
            return Listener(self.task, policy, loader.fewshot(self.task, llm, seed))
        return Listener(self.task, policy, Backbone(self.task, policy.prompts, llm, seed))

    def policy(self, name: str, loader: "Loader", seed: int, prompts: Prompts | None = None) -> "Policy":
        """Return the policy of this name. A run brings its own prompts, and the others take these or the task's."""
        from dialcli.methods.parl.affect import Affect
        from dialcli.tasks.empathy.listener import AtRandom, ByMood, Fixed

        task, named = self.task, Name.read(loader.workspace, name).policy
        prompts = prompts or Prompts(task.dimensions)
        match named.partition(":"):
            case "" | "vanilla" | "fewshot", "", _:
                return Fixed(prompts, NONE)
            case "random", "", _:
                return AtRandom(prompts, seed)
            case "rules", "", _:
                return ByMood(prompts, Affect.shipped(task, loader.embedder))
            case "fixed", ":", act:
                return Fixed(prompts, prompts.named(act))
        if "+" in named or named in RESERVED or not (policy := loader.parts(name).policy):
            raise DialError(
                f"{name} cannot speak in the task {task.name}. Name a run of {task.usual_method}, "
                f"{RULES}, vanilla, random, or one prompt, as in {FIXED}:{next(iter(prompts.acts))}."
            )
        return policy
