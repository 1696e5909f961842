"""Real turns of each act, to show a language model their form."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass

from dialcli import speech
from dialcli.data.labels.labelling import labelled_exchanges
from dialcli.data.prompts import same_case
from dialcli.dialogue import State
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, spread

_DIALOGUES = 24
_WORDS = range(7, 25)
_SHOWN = 2
# A name or a number would be carried into a case where it does not belong.
_PARTICULAR = re.compile(r"\d|--|(?<=[\w,] )(?!I\b)[A-Z]")


@dataclass(frozen=True)
class Examples:
    """Examples are short real turns of each act, which show a language model their form."""

    by_act: dict[str, list[tuple[str, str]]]
    """Each turn with the context that it was said in."""

    @classmethod
    def gather(cls, workspace: Workspace, corpus: Corpus, device: str | None) -> "Examples":
        """Collect, from a sample of the training dialogues, the short, finished turns that hold no name or number."""
        task = InquiryTask.of(load_task(corpus.task, workspace))
        dialogues = list(workspace.corpora.read(corpus, spread(corpus.select("train"), _DIALOGUES)))
        by_act = defaultdict(list)
        for each in labelled_exchanges(workspace, corpus.name, dialogues, task, whole=False, device=device):
            text = each.dialogue.turns[each.start].text
            if len(text.split()) in _WORDS and speech.is_finished(text) and not _PARTICULAR.search(text):
                by_act[each.label.act].append((text, each.dialogue.context))
        return cls(dict(by_act))

    def of(self, act: str, state: State, rng: random.Random) -> list[str]:
        """Draw up to two examples of an act, never from the case at hand."""
        texts = [text for text, context in self.by_act.get(act, ()) if not same_case(context, state.context)]
        return rng.sample(texts, min(_SHOWN, len(texts)))
