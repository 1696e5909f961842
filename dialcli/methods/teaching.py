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
from dialcli.backends.lora import Adapter, Student
from dialcli.backends.tuned import find_llm
from dialcli.errors import DialError
from dialcli.experience.decisions import Decision
from dialcli.experience.embeddings import Embedder
from dialcli.experience.lessons import MOST_WORDS, drawn, prompt_for, whole_turns
from dialcli.files import digest
from dialcli.methods import loop
from dialcli.methods.loop import Count, Positive
from dialcli.methods.method import Fitted, Job
from dialcli.tasks import Task

_LEAST_IMPORTANCE = 0.01
_WARMING_SHARE = 0.05
_STEPS_A_CHECKPOINT = 10
_CURVE_POINTS = 20
_PROBE_TOKENS = 64
_SAME_MODEL = 0.5
"""The most that quantising may move a turn's loss."""
Prompting = Callable[[Decision, LanguageModel], list[Message]]


@dataclass(frozen=True)
class Lesson:
    prompt: list[int]
    reply: list[int]
    """With the token that ends it."""
    weight: float


class Teaching(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    encoder: str = DEFAULT_ENCODER
    checkpoint: str = ""
    """The model's weights for torch, if the catalog does not know them."""
    steps: Count = 500
    batch: Count = 4
    examples: Count | None = None
    """By default as many as the steps can use."""
    epochs: Count = 3
    """At most."""
    most_words: Count = MOST_WORDS
    rank: Count = 16
    learning_rate: Positive = 5e-4

    paper: ClassVar[Mapping[str, Any]] = {}
    calibrates: ClassVar[bool] = False

    def weights(self, job: Job, turns: Sequence[Decision]) -> dict[tuple[str, int], float]:
        """By key. A turn with none is left out, and one below zero is made less likely."""
        return {each.key: 1 for each in turns}

    def fit(self, job: Job) -> Fitted:
        adapter, report = self.teach(job, lambda turn, model: prompt_for(turn.state, job.task, model))
        return Fitted(adapter, report=report)

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> None:
        """Nothing: llama.cpp reads the adapter."""

    def teach(self, job: Job, prompting: Prompting) -> tuple[Adapter, dict[str, Any]]:
        base = find_llm(job.workspace, job.llm) if job.llm else catalog.default_to_tune(on_gpu=job.device == "cuda")
        turns = self._turns(job)
        source = self._source(base, job, self._steps(len(turns)) * self.batch)
        weights = self.weights(job, turns)
        if not (turns := [each for each in turns if each.key in weights]):
            raise DialError("No whole turn of the agent has a reward, which takes an answer. Train sft instead.")
        lessons, (probe, its_loss) = _spelt(turns, weights, prompting, job.task, Llama(base, "cpu"))
        torch.manual_seed(job.seed)
        begun = base.tuning.folder if base.tuning else None
        student = Student(source, self.rank, job.device, begun, frugal=job.device == "cuda")
        if not _agrees(student, probe, its_loss):
            raise DialError(f"{source} is not the model {base.name}. Give --set checkpoint the one it was made from.")
        steps = self._steps(len(lessons))
        checkpoint = job.checkpoints / f"adapter-{digest(base.key, lessons)}.safetensors"
        losses = self.learn(student, lessons, steps, job.seed, checkpoint)
        report = {"llm": base.name, "checkpoint": source, "turns": len(lessons), "steps": steps}
        origin = {"begun_from": base.label} if begun else {}
        adapter = student.adapter()
        # llama.cpp may need the card next.
        del student
        gc.collect()
        torch.cuda.empty_cache()
        return adapter, report | origin | {"curves": {"loss": _curve(losses)}}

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
        missing = 2 * billions * (not pulling.local_checkpoint(source)) + base.needs_consent * (base.gigabytes or 0)
        if missing >= catalog.UNASKED_GIGABYTES:
            terms = base.licence or "licence of its makers"
            job.permit(f"Tuning {base.name} takes {missing:.1f} GB of downloads, under the {terms}.")
        return str(Path(source).expanduser().resolve()) if Path(source).expanduser().is_dir() else source

    def learn(self, student: Student, lessons: Sequence[Lesson], steps: int, seed: int, checkpoint: Path) -> Tensor:
        """Return the mean loss of a token at each step, unweighted."""
        learnt = nn.ModuleDict({"adapter": student.weights})
        # As buffers they outlive a kill.
        learnt.register_buffer("losses", torch.zeros(steps))
        learnt.register_buffer("done", torch.tensor(0))
        losses, done = learnt.get_buffer("losses"), learnt.get_buffer("done")

        def loss(_online: nn.Module, _target: nn.Module, rows: Tensor) -> Iterator[Tensor]:
            """A turn at a time, so that memory does not grow with the batch and nothing is padded."""
            batch = [lessons[row] for row in rows.tolist()]
            tokens = sum(len(each.reply) for each in batch)
            for each in batch:
                surprise = student.surprise(each.prompt, each.reply)
                losses[done] += surprise.sum().item() / tokens
                # VaRMI's weights: without them, an unlikely token would be pushed down without end.
                importance = (-surprise.detach()).exp().clamp(min=_LEAST_IMPORTANCE) if each.weight < 0 else 1
                yield (each.weight * importance * surprise).sum() / tokens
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
        loop.optimise("Tuning", learnt, loss, len(lessons), schedule, seed=seed, checkpoint=checkpoint)
        return losses


def _spelt(
    turns: Sequence[Decision], weights: Mapping[tuple[str, int], float], prompting: Prompting, task: Task, model: Llama
) -> tuple[list[Lesson], tuple[Lesson, float]]:
    """In llama.cpp's own tokens, so that the model is taught just what it will be given. Also one with its loss."""
    words = model.vocabulary
    lessons = [
        Lesson(
            words.prompt(prompting(each, model)), [*words.plain(task.plain(each.text)), words.end], weights[each.key]
        )
        for each in progress.each("Writing prompts", turns)
    ]
    # The longer the turn, the less one token's rounding counts.
    probe, turn = min(zip(lessons, turns, strict=True), key=lambda pair: abs(len(pair[0].reply) - _PROBE_TOKENS))
    return lessons, (probe, model.surprise(prompting(turn, model), [task.plain(turn.text)])[0])


@torch.no_grad()
def _agrees(student: Student, lesson: Lesson, loss: float) -> bool:
    if max(lesson.prompt + lesson.reply) >= student.vocabulary_size:
        return False
    return abs(student.surprise(lesson.prompt, lesson.reply[:-1]).mean().item() - loss) < _SAME_MODEL


def _curve(losses: Tensor) -> list[tuple[int, float]]:
    parts = torch.arange(len(losses)).chunk(_CURVE_POINTS)
    return [(int(part[-1]) + 1, round(fmean(losses[part].tolist()), 4)) for part in parts]
