"""Tuning a language model on the agent's turns. SFT, VaRMI and ArCHer differ only in how much each turn counts."""

import gc
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

import msgspec
import torch
from torch import Tensor, nn

from dialcli import progress
from dialcli.backends import catalog, footprint, llama_loading, pulling
from dialcli.backends.encoder import DEFAULT_ENCODER
from dialcli.backends.llama import Llama
from dialcli.backends.llm import LanguageModel, Message
from dialcli.backends.lora import Adapter, LoraModel
from dialcli.backends.tuned import find_llm
from dialcli.data.decisions import Decision
from dialcli.data.env import env_of
from dialcli.data.features.embeddings import Embedder
from dialcli.data.lm_examples import MOST_WORDS, drawn, whole_turns
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.methods import loop
from dialcli.methods.base import Fitted, Job
from dialcli.methods.loop import Count, Positive
from dialcli.taskspec.task import Task
from dialcli.workspace.run_report import RunReport

_LEAST_IMPORTANCE = 0.01
_WARMING_SHARE = 0.05
_STEPS_A_CHECKPOINT = 10
_CURVE_POINTS = 20
_PROBE_TOKENS = 64
_SAME_MODEL = 0.5
"""The most that quantising may move a turn's loss."""
Prompting = Callable[[Decision, LanguageModel], list[Message]]


@dataclass(frozen=True)
class Example:
    """An example is one tokenised turn to fine-tune on, with its prompt and its weight in the loss."""

    prompt: list[int]
    reply: list[int]
    """With the token that ends it."""
    weight: float


class FineTuning(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Fine-tuning trains a LoRA adapter (Hu and others, 2021) on the agent's turns, each with a weight w.

    ```text
    loss = sum over turns of w * (the negative log-likelihood of its tokens) / the tokens in the batch
    ```
    """

    encoder: str = DEFAULT_ENCODER
    """The sentence encoder that rewards are measured with."""
    checkpoint: str = ""
    """A repository or folder with the model's safetensors, for a model that the catalog lacks."""
    steps: Count = 500
    """Steps of AdamW."""
    batch: Count = 4
    """Turns in each step."""
    examples: Count | None = None
    """The most turns to draw. By default it is as many as the steps can use."""
    epochs: Count = 3
    """The most passes over them, so that a small corpus gets fewer steps."""
    most_words: Count = MOST_WORDS
    """The longest turn that is learnt from."""
    rank: Count = 16
    """The adapter's rank."""
    learning_rate: Positive = 5e-4
    """The highest learning rate. It rises for 5% of the steps, and then falls to zero."""

    paper: ClassVar[Mapping[str, Any]] = {}
    calibrates: ClassVar[bool] = False

    def weights(self, job: Job, turns: Sequence[Decision]) -> dict[tuple[str, int], float]:
        """Return each turn's weight in the loss, by its key. Here every turn gets 1.

        A turn with no weight is left out, and one with a weight below zero is made less likely.
        """
        return {each.key: 1 for each in turns}

    def fit(self, job: Job) -> Fitted:
        """Fine-tune an adapter on the agent's turns, each after the prompt that the task gives for its state."""
        adapter, report = self.fine_tune(job, lambda turn, model: env_of(job.task).prompt(turn.state, model))
        return Fitted(adapter, report=report)

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> None:
        """Load nothing, since llama.cpp reads the adapter."""

    def fine_tune(self, job: Job, prompting: Prompting) -> tuple[Adapter, RunReport]:
        """Train a LoRA adapter on weighted turns, with prompts from `prompting`, and return it with its report.

        If the job's language model is fine-tuned already, training starts from its adapter.
        """
        base = find_llm(job.workspace, job.llm) if job.llm else catalog.default_to_tune(on_gpu=job.device == "cuda")
        turns = self._turns(job)
        source = self._source(base, job, self._steps(len(turns)) * self.batch)
        weights = self.weights(job, turns)
        if not (turns := [each for each in turns if each.key in weights]):
            raise DialError("No whole turn of the agent has a reward, which takes an answer. Train sft instead.")
        examples, (probe, its_loss) = _tokenised(turns, weights, prompting, job.task, Llama(base, "cpu"))
        torch.manual_seed(job.seed)
        begun = base.tuning.folder if base.tuning else None
        lora = LoraModel(source, self.rank, job.device, begun, frugal=job.device == "cuda")
        if not _agrees(lora, probe, its_loss):
            raise DialError(f"{source} is not the model {base.name}. Give --set checkpoint the one it was made from.")
        steps = self._steps(len(examples))
        checkpoint = job.checkpoints / f"adapter-{digest(base.key, examples)}.safetensors"
        losses = self.learn(lora, examples, steps, job.seed, checkpoint)
        adapter = lora.adapter()
        # llama.cpp may need the card next.
        del lora
        gc.collect()
        torch.cuda.empty_cache()
        return adapter, RunReport(
            llm=base.name,
            checkpoint=source,
            begun_from=base.label if begun else None,
            turns=len(examples),
            steps=steps,
            curves={"loss": _curve(losses)},
        )

    def _turns(self, job: Job) -> list[Decision]:
        usable = partial(whole_turns, task=job.task, most_words=self.most_words)
        if not (turns := drawn(job.dialogues, usable, self.examples or self.steps * self.batch, job.seed)):
            raise DialError(
                f"The agent has no whole turn of at most {self.most_words} words to learn from. "
                "Check `dialcli export`, or raise --set most_words."
            )
        return turns

    def _steps(self, turns: int) -> int:
        return min(self.steps, math.ceil(self.epochs * turns / self.batch))

    def _source(self, base: catalog.Model, job: Job, draws: int) -> str:
        """The checkpoint, once it is known to fit and its download is allowed."""
        if base.is_served:
            raise DialError("A model on a server cannot be tuned. Give --llm a local one.")
        if not (source := self.checkpoint or base.source):
            raise DialError(
                f"Tuning takes the checkpoint that {base.name} was made from. Add --set checkpoint=OWNER/REPO, "
                "or that of a folder."
            )
        billions = base.billions or Llama(base, "cpu").billions
        llama_loading.make_way(math.inf)
        needed = footprint.require_room(base.name, billions, base.usual_prompt(billions), self.rank, job.device)
        minutes = footprint.minutes(billions, draws, base.usual_prompt(billions), job.device)
        progress.note(f"Tuning {base.label} takes about {needed:.1f} GB, and up to about {math.ceil(minutes):,} min.")
        missing = 0.0 if pulling.local_checkpoint(source) else 2 * billions
        if base.needs_consent:
            missing += base.gigabytes or 0
        if missing >= catalog.UNASKED_GIGABYTES:
            terms = base.licence or "licence of its makers"
            job.permit(f"Tuning {base.name} takes {missing:.1f} GB of downloads, under the {terms}.")
        return str(Path(source).expanduser().resolve()) if Path(source).expanduser().is_dir() else source

    def learn(self, lora: LoraModel, examples: Sequence[Example], steps: int, seed: int, checkpoint: Path) -> Tensor:
        """Train the adapter in place. Return a token's mean negative log-likelihood at each step, unweighted."""
        learnt = nn.ModuleDict({"adapter": lora.weights})
        # As buffers they outlive a kill.
        learnt.register_buffer("losses", torch.zeros(steps))
        learnt.register_buffer("done", torch.tensor(0))
        losses, done = learnt.get_buffer("losses"), learnt.get_buffer("done")

        def loss(_online: nn.Module, _target: nn.Module, rows: Tensor) -> Iterator[Tensor]:
            """A turn at a time, so that memory does not grow with the batch and nothing is padded."""
            batch = [examples[row] for row in rows.tolist()]
            tokens = sum(len(each.reply) for each in batch)
            for each in batch:
                nll = lora.nll(each.prompt, each.reply)
                losses[done] += nll.sum().item() / tokens
                # VaRMI's weights: without them, an unlikely token would be pushed down without end.
                importance = (-nll.detach()).exp().clamp(min=_LEAST_IMPORTANCE) if each.weight < 0 else 1
                yield (each.weight * importance * nll).sum() / tokens
            done.add_(1)

        def rate(share: float) -> float:
            return self.learning_rate * min(share / _WARMING_SHARE, 1 - share + 1 / steps)

        schedule = loop.Schedule(
            steps,
            self.batch,
            rate,
            0,
            0,
            [steps],
            in_order=True,
            clip=1,
            steps_a_checkpoint=_STEPS_A_CHECKPOINT,
            replayable=False,
        )
        loop.optimise("Tuning", learnt, loss, len(examples), schedule, seed=seed, checkpoint=checkpoint)
        return losses


def _tokenised(
    turns: Sequence[Decision], weights: Mapping[tuple[str, int], float], prompting: Prompting, task: Task, model: Llama
) -> tuple[list[Example], tuple[Example, float]]:
    """Return the examples, and one of them with its loss under llama.cpp.

    They are in llama.cpp's own tokens, so that the model learns from just what it will be given.
    """
    words = model.vocabulary
    examples = [
        Example(
            words.prompt(prompting(each, model)), [*words.plain(task.plain(each.text)), words.end], weights[each.key]
        )
        for each in progress.each("Writing prompts", turns)
    ]
    # The longer the turn, the less one token's rounding counts.
    probe, turn = min(zip(examples, turns, strict=True), key=lambda pair: abs(len(pair[0].reply) - _PROBE_TOKENS))
    return examples, (probe, model.nll(prompting(turn, model), [task.plain(turn.text)])[0])


@torch.no_grad()
def _agrees(lora: LoraModel, example: Example, loss: float) -> bool:
    if max(example.prompt + example.reply) >= lora.vocabulary_size:
        return False
    return abs(lora.nll(example.prompt, example.reply[:-1]).mean().item() - loss) < _SAME_MODEL


def _curve(losses: Tensor) -> list[tuple[int, float]]:
    parts = torch.arange(len(losses)).chunk(_CURVE_POINTS)
    return [(int(part[-1]) + 1, round(fmean(losses[part].tolist()), 4)) for part in parts]
