"""Labels for whole dialogues, through the workspace."""

from collections.abc import Sequence
from typing import Protocol

from dialcli import progress
from dialcli.backends.encoder import Encoder
from dialcli.dialogue import Dialogue, Label
from dialcli.experience.embeddings import Embedder
from dialcli.experience.example_labeller import ExampleLabeller
from dialcli.experience.exchanges import Exchange, exchanges
from dialcli.experience.labeller import Moment, SmallLabeller
from dialcli.experience.llm_labeller import LlmLabeller
from dialcli.files import code_digest, digest
from dialcli.tasks import Task
from dialcli.workspace import Workspace
from dialcli.workspace.labels import ByTurn
from dialcli.workspace.origins import of_corpora


class Labeller(Protocol):
    name: str

    @property
    def key(self) -> str: ...

    def prepare(self, dialogues: Sequence[Dialogue]) -> None:
        """Do what is faster for many dialogues at once."""

    def label(self, moments: Sequence[Moment]) -> list[Label]: ...


def small_labeller(task: Task, embedder: Embedder) -> Labeller:
    """The one that needs no language model."""
    task.require_acts()
    return ExampleLabeller(task, embedder) if task.own_acts else SmallLabeller.shipped(task, embedder)


def label_dialogues(
    workspace: Workspace, corpus: str, dialogues: Sequence[Dialogue], labeller: Labeller
) -> dict[str, ByTurn]:
    """A label for every turn of the agent, by dialogue id. Each dialogue is stored as soon as it is done."""
    key = digest(code_digest(), labeller.key)
    stored = ((each.id, workspace.labels.get(corpus, each.id, labeller.name, key)) for each in dialogues)
    labels = {id: found for id, found in stored if found is not None}
    missing = [dialogue for dialogue in dialogues if dialogue.id not in labels]
    labeller.prepare(missing)
    for dialogue in progress.each(f"Labelling {len(missing):,} dialogues", missing):
        numbers = [number for number, turn in enumerate(dialogue.turns) if turn.role == "agent"]
        found = labeller.label([Moment.at(dialogue.turns, number) for number in numbers])
        labels[dialogue.id] = dict(zip(numbers, found, strict=True))
        workspace.labels.put(corpus, dialogue.id, labeller.name, key, labels[dialogue.id])
    return labels


def labelled_exchanges(
    workspace: Workspace,
    corpus: str,
    dialogues: Sequence[Dialogue],
    task: Task,
    *,
    whole: bool,
    device: str | None,
    prefer_llm: bool = False,
) -> list[Exchange]:
    """With the small labeller's labels; or with a language model's, where they are preferred and stored."""
    stored = ((each.id, workspace.labels.get(corpus, each.id, LlmLabeller.name)) for each in dialogues if prefer_llm)
    leaves, appraisals, answers = task.repertoire.leaves, task.repertoire.appraisals, task.repertoire.answers
    labels = {
        id: found
        for id, found in stored
        # The task may have been edited since.
        if found
        and all(its.act in leaves and its.appraisal in appraisals and its.answer in answers for its in found.values())
    }
    if prefer_llm:
        progress.note(f"{len(labels)} of {len(dialogues)} dialogues have labels from `dialcli label --labeller llm`.")
    small = small_labeller(task, Embedder(Encoder(device_flag=device), workspace.embeddings(of_corpora(corpus))))
    labels |= label_dialogues(workspace, corpus, [each for each in dialogues if each.id not in labels], small)
    return [found for each in dialogues for found in exchanges(each, labels[each.id], task, whole=whole)]
