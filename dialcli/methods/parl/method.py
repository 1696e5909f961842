"""PARL: Soft Actor-Critic chooses the prompts of a fixed language model, for DYME's reward."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import safetensors.torch

from dialcli import progress
from dialcli.backends import catalog
from dialcli.backends.encoder import DEFAULT_ENCODER, encoder_checksum
from dialcli.backends.llm import LanguageModel, Message
from dialcli.data.decisions import Decision
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Dialogue, State
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.methods import loop
from dialcli.methods.base import Fitted, Job, TrainedModel
from dialcli.methods.loop import Count, Positive, Share, Weight
from dialcli.methods.parl import dyme, sac
from dialcli.methods.parl.affect import Affect, heard_in, likeliest
from dialcli.methods.parl.backbone import Backbone
from dialcli.methods.parl.dyme_metrics import COHERENCE_ENCODER, DymeMetrics
from dialcli.methods.parl.policy import ACTIONS, Observer, ParlPolicy, View
from dialcli.methods.parl.reward import Reward
from dialcli.methods.parl.rollouts import ParlEnvironment
from dialcli.methods.parl.user_simulator import UserSimulator, opening, real_replies
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.prompt_actions import Dimensions, Prompts
from dialcli.taskspec.task import Task
from dialcli.workspace.run_report import RunReport
from dialcli.workspace.runs import WEIGHTS


class Parl(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """PARL learns which prompts to give a fixed language model, by Soft Actor-Critic (Haarnoja and others, 2018).

    ```text
    r = -mean((the reply's metrics - those that DYME predicts of a real reply)^2)
    critics' goal = r + discount * (min Q'(s', a') - temperature * log pi(a' | s'))
    actor's loss = temperature * log pi(a | s) - min Q(s, a)
    ```

    The agent talks with a simulated user, in waves of conversations.
    """

    steps: Count = 4100
    """Turns that are played, the random ones included. They are rounded up to whole waves."""
    random_steps: Count = 1000
    """The first turns, at most half of all, whose prompts are random."""
    conversations: Count = 16
    """Conversations in a wave."""
    reward: Reward = "default"
    """`paper` is the published reward, `mended` has our two mends, and `default` also sees advice and sentiment."""
    view: View = "forecast"
    """The state: DYME's prediction, the mood and the turn; or the embeddings of the text."""
    actions: str = ""
    """A file of behaviours, in place of the task's."""
    opening_domain: str = ""
    """Episodes begin only with the dialogues of this domain, if it has any."""
    replay: str = ""
    """A run whose stored waves are learnt from, as far as they go."""
    encoder: str = DEFAULT_ENCODER
    """The encoder of the `embeddings` view."""
    coherence_encoder: str = COHERENCE_ENCODER
    """The encoder that stands in InferSent's place."""
    updates_a_step: Positive = 1.0
    """Gradient steps for each turn that is played."""
    batch: Count = 256
    """Turns in each gradient step."""
    hidden: Count = 64
    """The width of the actor and the critics."""
    blur: Weight = 0.1
    """Above 0, the critics see only on which side of each cut an action lies."""
    learning_rate: Positive = 1e-3
    """The actor's learning rate."""
    critic_learning_rate: Positive = 1e-3
    """The learning rate of the critics and the temperature."""
    weight_decay: Weight = 0.3
    """AdamW's weight decay. It also draws the temperature towards 1."""
    target_rate: Share = 0.005
    """How far the target critics move towards the online ones at each step."""
    discount: Share = 0.5
    """The discount of later rewards."""
    temperature: Positive = 0.2
    """The weight of the entropy, at the start."""
    tunes_temperature: bool = True
    """Learn the temperature."""
    entropy: float = 0.0
    """The entropy that the temperature aims at, for each dimension."""
    standardise: bool = True
    """Scale states and rewards by those of the random steps."""
    tunes_backbone: bool = False
    """First fine-tune the language model on the prompts, as `--tune-backbone` does."""
    backbone_steps: Count = 500
    """Steps of that fine-tuning."""
    checkpoint: str = ""
    """The weights to fine-tune, for a model that the catalog lacks."""

    paper: ClassVar[Mapping[str, Any]] = {
        "view": "embeddings",
        "reward": "paper",
        "opening_domain": "dailydialog",
        "hidden": 256,
        "blur": 0.0,
        "learning_rate": 3e-4,
        "weight_decay": 0.0,
        "discount": 0.99,
        "temperature": 1.0,
        "entropy": -1.0,
        "standardise": False,
    }
    calibrates: ClassVar[bool] = False

    def fit(self, job: Job) -> Fitted:
        """Fine-tune the backbone if asked, train DYME, and then train the policy on roll-outs with a simulated user."""
        task = EmpathyTask.of(job.task)
        prompts = Prompts.read(Path(self.actions)) if self.actions else Prompts(task.dimensions)
        openings, borrowed = self._openings(job.dialogues), self._borrowed(job)
        adapter, tuning, model = self._tuned(job, prompts) if self.tunes_backbone else (None, None, job.open_llm())
        metrics = DymeMetrics.shipped(task, job.embedder, self.coherence_encoder)
        fitted = dyme.Dyme.fit(job.dialogues, metrics, job.seed, job.device, job.checkpoints / "dyme.safetensors")
        errors = fitted.errors(job.validation())
        observe = Observer(self.view, fitted, job.embedder)
        # More steps only add to what the same policy has played.
        settings = msgspec.structs.replace(self, steps=1, replay="")
        encoders = job.embedder.encoder.key, encoder_checksum(self.coherence_encoder)
        replay = ParlEnvironment(
            digest(settings, job.seed, job.inputs, encoders),
            borrowed,
            Backbone(task, prompts, model, job.seed),
            UserSimulator(task, model.untuned, job.seed),
            openings,
            self.conversations,
            observe,
            self.reward,
            job.workspace,
            job.sources,
        )
        checkpoint = job.checkpoints / f"policy-{replay.buffer}.safetensors"
        networks, curves = sac.SoftActorCritic(self).learn(replay.environment, job.seed, job.device, checkpoint)
        steps = curves["reward"][-1][0]
        if replay.generated < steps:
            progress.note(f"{steps - replay.generated:,} of {steps:,} steps were in the replay buffer already.")
        report = msgspec.structs.replace(
            tuning or RunReport(llm=model.name),
            steps=steps,
            generated=replay.generated,
            dyme_errors=msgspec.to_builtins(errors),
            buffer=replay.buffer,
            curves=(tuning.curves or {}) | curves if tuning else curves,
        )
        return Fitted(ParlPolicy(prompts, observe, networks, adapter), report=report)

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> ParlPolicy:
        """Rebuild the policy from a run's folder, with the DYME network and the behaviours that it was trained with."""
        parts = loop.grouped(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        prompts = Prompts(msgspec.json.decode((folder / ACTIONS).read_bytes(), type=Dimensions))
        metrics, policy = DymeMetrics.shipped(EmpathyTask.of(task), embedder, self.coherence_encoder), parts["policy"]
        network = dyme.DymeNetwork(metrics.affect.embedder.encoder.width).to(device)
        network.load_state_dict(parts["dyme"])
        networks = sac.SacNetworks(
            len(policy["actor.centre"]), prompts.sizes, self.hidden, self.blur, len(policy["sums"])
        )
        networks.load_state_dict(policy)
        return ParlPolicy(prompts, Observer(self.view, dyme.Dyme(metrics, network), embedder), networks.to(device))

    def _tuned(self, job: Job, prompts: Prompts) -> tuple[TrainedModel, RunReport, LanguageModel]:
        """Fine-tune the backbone on the prompt-augmented dialogues of the paper's section 3.3."""
        from dialcli.backends.llama import Llama
        from dialcli.methods.finetune.base import FineTuning

        task = EmpathyTask.of(job.task)
        affect = Affect.shipped(task, job.embedder.using(DEFAULT_ENCODER))

        def prompting(turn: Decision, model: LanguageModel) -> list[Message]:
            with progress.quiet():
                [mood] = likeliest(affect.moods([heard_in(turn.state)]))
            return Backbone(task, prompts, model).messages(turn.state, prompts.called_for(mood, turn.text))

        adapter, report = FineTuning(steps=self.backbone_steps, checkpoint=self.checkpoint).fine_tune(job, prompting)
        adapter.save(job.checkpoints)
        tuned = msgspec.structs.replace(
            catalog.find(report.llm or ""), tuning=catalog.Tuning(job.name, job.checkpoints)
        )
        return adapter, report, Llama(tuned, job.device_flag)

    def _borrowed(self, job: Job) -> str | None:
        if not self.replay:
            return None
        if not (buffer := job.workspace.runs.get(self.replay).record.report.buffer):
            raise DialError(f"{self.replay} has no replay buffer. Give --set replay a run of parl, or leave it out.")
        return buffer

    def _openings(self, dialogues: Sequence[Dialogue]) -> list[State]:
        wanted = [each for each in dialogues if each.domain == self.opening_domain] or dialogues
        if not (found := list(filter(None, map(opening, wanted)))) or not real_replies(dialogues):
            raise DialError("No training dialogue is begun by the partner and answered. Check `dialcli export`.")
        return found
