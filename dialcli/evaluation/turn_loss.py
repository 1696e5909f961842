"""How much the real agent's held-out turns surprise a language model."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.agents.names import Name, voice_of
from dialcli.agents.plain import Vanilla, Voice
from dialcli.backends.llm import LanguageModel
from dialcli.errors import DialError
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.report import Report
from dialcli.experience.decisions import Decision
from dialcli.experience.lessons import drawn, whole_turns
from dialcli.workspace import Workspace

_DIALOGUES = 100
_TURNS_A_DIALOGUE = 2
_PROMPTS = {"": Voice, "vanilla": Vanilla}


def compare_losses(
    workspace: Workspace,
    agents: Sequence[str],
    asked: Selection,
    open_llm: Callable[[], LanguageModel],
    device: str | None,
) -> Report:
    """A tuned model that is named alone is compared with the one that it was tuned from."""
    names = list(dict.fromkeys(agents))
    cases = HeldOutCases.select(workspace, names, asked, speaking=False)
    loader = Loader(workspace, cases.corpus.name, device, cases.sources)
    speakers = {}
    for name in names:
        if (mind := Name.read(workspace, name).mind) not in _PROMPTS:
            raise DialError(f"{name} has no loss, as it is no bare language model. Add --simulate or --judge.")
        speakers[name] = _PROMPTS[mind](cases.task, loader.voices.own(name) or open_llm())
    if len(names) == 1 and (own := voice_of(workspace, names[0])) and own.tuning:
        speakers[own.name] = Voice(cases.task, speakers[names[0]].model.untuned)
    usable = partial(whole_turns, task=cases.task)
    turns = [
        turn for each in cases.dialogues(asked.limit or _DIALOGUES) for turn in drawn([each], usable, _TURNS_A_DIALOGUE)
    ]
    if not turns:
        raise cases.nothing("with a whole turn by the agent")

    def loss(speaker: Vanilla, turn: Decision) -> float:
        messages, said = speaker.messages(turn.state), [cases.task.plain(turn.text)]
        shaped_by = speaker.model.key, messages, said
        return loader.outputs.remembered(
            "surprise", shaped_by, list[float], lambda: speaker.model.surprise(messages, said)
        )[0]

    found = [[loss(each, turn) for each in speakers.values()] for turn in progress.each("Reading real turns", turns)]
    earned = dict(zip(speakers, np.array(found).T, strict=True))
    rows = estimates("turn_loss", earned, [turn.dialogue for turn in turns], cases.home)
    return cases.report(names[0]).with_rows(list(rows))
