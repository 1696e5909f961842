"""What a listener learns from. PARL plays its own episodes, in methods/parl/rollouts.py."""

from collections.abc import Callable, Sequence

from dialcli.backends.llm import LanguageModel, Message
from dialcli.data.env import Env, Rewarded
from dialcli.data.features.embeddings import Embedder
from dialcli.data.labels.labelling import Labeller
from dialcli.data.training_set import TrainingSet
from dialcli.dialogue import Dialogue, State
from dialcli.errors import DialError
from dialcli.methods.parl.affect import Affect, PromptLabeller
from dialcli.methods.parl.backbone import Backbone
from dialcli.methods.parl.user_simulator import real_replies
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.prompt_actions import NONE, Prompts


class EmpathyEnv(Env[EmpathyTask]):
    """A reply earns PARL's reward here, and its label is the prompts that would have led to it."""

    def turn_rewards(self, dialogues: Sequence[Dialogue], training: TrainingSet) -> list[Rewarded]:
        """Fit DYME to the training dialogues, and return its reward for each real reply."""
        # These load torch.
        from dialcli.methods.parl.dyme import Dyme
        from dialcli.methods.parl.dyme_metrics import DymeMetrics
        from dialcli.methods.parl.reward import rewards

        if not (real := real_replies(dialogues)):
            return []
        metrics, checkpoint = (
            DymeMetrics.shipped(self.task, training.embedder),
            training.checkpoints / "dyme.safetensors",
        )
        dyme = Dyme.fit(training.dialogues, metrics, training.seed, training.device, checkpoint)
        earned = rewards(dyme, [each.state for each in real], [each.text for each in real])["default"]
        return list(zip(real, earned.tolist(), strict=True))

    def prompt(self, state: State, llm: LanguageModel) -> list[Message]:
        """Return the backbone's prompt with no behaviour chosen."""
        return Backbone(self.task, Prompts(self.task.dimensions), llm).messages(state, NONE)

    def labeller(self, embedder: Embedder) -> Labeller:
        """Return the labeller that reads the speaker's mood."""
        return PromptLabeller(Affect.shipped(self.task, embedder))

    def llm_labeller(self, open_llm: Callable[[], LanguageModel]) -> Labeller:
        """Raise, since no language model labels prompts."""
        raise DialError(f"Prompts of the task {self.task.name} come from its mood classifier. Leave --labeller out.")
