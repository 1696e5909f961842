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
from dialcli.dialogue import Dialogue, State
from dialcli.errors import DialError
from dialcli.experience.affect import Affect, heard_in, likeliest
from dialcli.experience.backbone import Backbone
from dialcli.experience.decisions import Decision
from dialcli.experience.embeddings import Embedder
from dialcli.experience.utterance_metrics import COHERENCE_ENCODER, Meter
from dialcli.files import digest
from dialcli.methods import dyme, loop, sac
from dialcli.methods.loop import Count
from dialcli.methods.method import Fitted, Job, Model
from dialcli.methods.replay import Replay
from dialcli.methods.steerer import ACTIONS, Observer, Steerer, View
from dialcli.partners.user import User, opening, real_replies
from dialcli.tasks import Task
from dialcli.tasks.steering import Dimensions, Prompts
from dialcli.workspace.runs import WEIGHTS


class PromptsAsActions(sac.SoftActorCritic, frozen=True, kw_only=True, forbid_unknown_fields=True):
    encoder: str = DEFAULT_ENCODER
    coherence_encoder: str = COHERENCE_ENCODER
    view: View = "forecast"
    actions: str = ""
    """A file to take them from, in place of the task's."""
    reward: dyme.Reward = "default"
    conversations: Count = 16
    """Stepped together."""
    opening_domain: str = ""
    """Episodes begin only with its dialogues, if there are any."""
    replay: str = ""
    """A run whose stored conversations are learnt from, as far as they go."""
    tunes_backbone: bool = False
    backbone_steps: Count = 500
    checkpoint: str = ""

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
        prompts = Prompts.read(Path(self.actions)) if self.actions else Prompts(job.task.dimensions)
        openings, borrowed = self._openings(job.dialogues), self._borrowed(job)
        adapter, tuning, model = self._tuned(job, prompts) if self.tunes_backbone else (None, {}, job.open_llm())
        meter = Meter.shipped(job.task, job.embedder, self.coherence_encoder)
        fitted = dyme.Dyme.fit(job.dialogues, meter, job.seed, job.device, job.checkpoints / "dyme.safetensors")
        errors = fitted.errors(job.validation())
        observe = Observer(self.view, fitted, job.embedder)
        # More steps only add to what the same policy has played.
        settings = msgspec.structs.replace(self, steps=1, replay="")
        encoders = job.embedder.encoder.key, encoder_checksum(self.coherence_encoder)
        replay = Replay(
            digest(settings, job.seed, job.inputs, encoders),
            borrowed,
            Backbone(job.task, prompts, model, job.seed),
            User(job.task, model.untuned, job.seed),
            openings,
            self.conversations,
            observe,
            self.reward,
            job.workspace,
            job.sources,
        )
        checkpoint = job.checkpoints / f"policy-{replay.buffer}.safetensors"
        networks, curves = self.learn(replay.environment, job.seed, job.device, checkpoint)
        steps = curves["reward"][-1][0]
        if replay.generated < steps:
            progress.note(f"{steps - replay.generated:,} of {steps:,} steps were in the replay buffer already.")
        report = {"llm": model.name} | tuning | {"steps": steps, "generated": replay.generated, "dyme_errors": errors}
        report |= {"buffer": replay.buffer, "curves": tuning.get("curves", {}) | curves}
        return Fitted(Steerer(prompts, observe, networks, adapter), report=msgspec.to_builtins(report))

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> Steerer:
        parts = loop.grouped(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        prompts = Prompts(msgspec.json.decode((folder / ACTIONS).read_bytes(), type=Dimensions))
        meter, policy = Meter.shipped(task, embedder, self.coherence_encoder), parts["policy"]
        network = dyme.Network(meter.affect.embedder.encoder.width).to(device)
        network.load_state_dict(parts["dyme"])
        networks = sac.Networks(len(policy["actor.centre"]), prompts.sizes, self.hidden, self.blur, len(policy["sums"]))
        networks.load_state_dict(policy)
        return Steerer(prompts, Observer(self.view, dyme.Dyme(meter, network), embedder), networks.to(device))

    def _tuned(self, job: Job, prompts: Prompts) -> tuple[Model, dict[str, Any], LanguageModel]:
        """On the prompt-augmented dialogues of the paper's section 3.3."""
        from dialcli.backends.llama import Llama
        from dialcli.methods.teaching import Teaching

        affect = Affect.shipped(job.task, job.embedder.using(DEFAULT_ENCODER))

        def prompting(turn: Decision, model: LanguageModel) -> list[Message]:
            with progress.quiet():
                [mood] = likeliest(affect.moods([heard_in(turn.state)]))
            return Backbone(job.task, prompts, model).messages(turn.state, prompts.called_for(mood, turn.text))

        adapter, report = Teaching(steps=self.backbone_steps, checkpoint=self.checkpoint).teach(job, prompting)
        adapter.save(job.checkpoints)
        tuned = msgspec.structs.replace(catalog.find(report["llm"]), tuning=catalog.Tuning(job.name, job.checkpoints))
        return adapter, report, Llama(tuned, job.device_flag)

    def _borrowed(self, job: Job) -> str | None:
        if self.replay and "buffer" not in job.workspace.runs.get(self.replay).record.report:
            raise DialError(f"{self.replay} has no replay buffer. Give --set replay a run of parl, or leave it out.")
        return job.workspace.runs.get(self.replay).record.report["buffer"] if self.replay else None

    def _openings(self, dialogues: Sequence[Dialogue]) -> list[State]:
        wanted = [each for each in dialogues if each.domain == self.opening_domain] or dialogues
        if not (found := list(filter(None, map(opening, wanted)))) or not real_replies(dialogues):
            raise DialError("No training dialogue is begun by the partner and answered. Check `dialcli export`.")
        return found
