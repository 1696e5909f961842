"""What an agent that asks questions learns from: its transitions, its rewards and its labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dialcli import progress
from dialcli.backends.llm import LanguageModel
from dialcli.data.decisions import Decision
from dialcli.data.env import Env, Rewarded
from dialcli.data.features.base import Features
from dialcli.data.features.embeddings import Embedder
from dialcli.data.labels.labelling import Labeller, labelled_exchanges, small_labeller
from dialcli.data.labels.llm import LlmLabeller
from dialcli.data.pools import Pool
from dialcli.data.training_set import TrainingSet
from dialcli.data.transitions import Generated, Transitions, TransitionSettings
from dialcli.dialogue import Dialogue
from dialcli.methods.dual.reward import reward_terms, weights_of
from dialcli.methods.rankers import reward
from dialcli.methods.registry import PLANNERS
from dialcli.tasks.inquiry.transitions import build_transitions
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry
from dialcli.workspace.runs import Run


class InquiryEnv(Env[InquiryTask]):
    """Rankers earn Reward-on-the-Line's reward here, and fine-tuned models that of the Dual paper."""

    def transitions(
        self,
        dialogues: Sequence[Dialogue],
        generated: Generated,
        features: Features,
        embedder: Embedder,
        settings: TransitionSettings,
        seed: int,
    ) -> Transitions:
        """Return each logged turn among retrieved, generated and faulty ones."""
        return build_transitions(dialogues, generated, self.task, features, embedder, settings, seed)

    def turn_rewards(self, dialogues: Sequence[Dialogue], training: TrainingSet) -> list[Rewarded]:
        """Return the Dual agent's reward for each turn that was answered."""
        task, where = self.task, (training.workspace, training.corpus.name)
        if not (found := labelled_exchanges(*where, dialogues, task, whole=True, device=training.device_flag)):
            return []
        rewards = reward_terms(found, task, training.embedder).reward(weights_of(task), standardise=True).tolist()
        return [(Decision(each.dialogue, each.last_act), earned) for each, earned in zip(found, rewards, strict=True)]

    def pick_rewards(self, pools: Mapping[int, Pool], embedder: Embedder) -> dict[int, np.ndarray]:
        """Return the terms of eq. 5 that depend only on the chosen turn, where the dialogue has a goal."""
        task, pools = self.task, {row: pool for row, pool in pools.items() if pool.decision.dialogue.goal}
        if not pools:
            return {}
        dialogues = {pool.decision.dialogue.id: pool.decision.dialogue for pool in pools.values()}
        anchors = {id: reward.anchors(dialogue, task) for id, dialogue in dialogues.items()}
        offered = (task.plain(text) for pool in pools.values() for text in pool.candidates)
        vectors = embedder.embed([*offered, *(text for texts in anchors.values() for text in texts)])
        terms = [
            reward.pick_terms(pool.candidates, anchors[pool.decision.dialogue.id], task, vectors)
            for pool in pools.values()
        ]
        return dict(zip(pools, np.split(reward.weighted(np.concatenate(terms), task), len(pools)), strict=True))

    def notes_on(self, dialogues: Sequence[Dialogue]) -> list[str]:
        """Say so if no dialogue has a goal."""
        if any(each.goal for each in dialogues):
            return []
        return ["No training dialogue has a goal, so the reward leaves out the terms that compare a turn with it."]

    def labeller(self, embedder: Embedder) -> Labeller:
        """Return the shipped labeller, or the one that goes by the task's own examples."""
        return small_labeller(self.task, embedder)

    def llm_labeller(self, open_llm: Callable[[], LanguageModel]) -> Labeller:
        """Return the labeller that has a language model choose among the task's labels."""
        self.task.require_acts()
        return LlmLabeller(self.task, open_llm())

    def with_acts(
        self, workspace: Workspace, corpus: Corpus, entries: Sequence[CorpusEntry], device: str | None
    ) -> Corpus:
        """Find the acts in these dialogues and in no others, unless the task has them."""
        if self.task.leaves_acts_open:
            # scikit-learn is slow to import.
            from dialcli.data.labels.induction import with_found_acts

            return with_found_acts(workspace, corpus, self.task, entries, device)
        if self.task.own_acts and len(entries) < len(corpus.select("train")):
            progress.note(
                f"The task of {corpus.name} has its acts already, and their examples may come from dialogues that "
                "this run leaves out. To have them found anew, remove them with `dialcli corpora task`."
            )
        return corpus

    def as_measured(self, workspace: Workspace, corpus: Corpus, runs: Sequence[Run]) -> Corpus:
        """Take the acts of the first planner of this corpus, since found acts differ from run to run."""
        planners = (run.record for run in runs if run.record.method in PLANNERS and run.record.corpus == corpus.name)
        own = (each.task for each in planners if load_task(each.task, workspace).extends == self.task.extends)
        return replace(corpus, task=next(own, corpus.task)) if self.task.leaves_acts_open else corpus
