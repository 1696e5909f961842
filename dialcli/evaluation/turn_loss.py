"""A language model's negative log-likelihood of the real agent's held-out turns."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from dialcli import progress
from dialcli.agents.names import Name, own_llm
from dialcli.agents.prompted import BareLlm, Vanilla
from dialcli.data.decisions import Decision
from dialcli.data.lm_examples import drawn, whole_turns
from dialcli.errors import DialError
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.kind import Evaluator
from dialcli.evaluation.report import Report

_DIALOGUES = 100
_TURNS_A_DIALOGUE = 2
_PROMPTS = {"": BareLlm, "vanilla": Vanilla}


def compare_losses(evaluator: Evaluator, names: Sequence[str]) -> Report:
    """Compare language models. A fine-tuned one that is named alone is compared with the one that it came from."""
    cases, loader, options = evaluator.cases, evaluator.loader, evaluator.options
    workspace = cases.workspace
    speakers = {}
    for name in names:
        if (policy := Name.read(workspace, name).policy) not in _PROMPTS:
            raise DialError(f"{name} has no loss, as it is no bare language model. Add --simulate or --judge.")
        speakers[name] = _PROMPTS[policy](cases.task, loader.llms.own(name) or options.open_llm())
    if len(names) == 1 and (own := own_llm(workspace, names[0])) and own.tuning:
        speakers[own.name] = BareLlm(cases.task, speakers[names[0]].model.untuned)
    usable = partial(whole_turns, task=cases.task)
    turns = [
        turn
        for each in cases.dialogues(options.limit or _DIALOGUES)
        for turn in drawn([each], usable, _TURNS_A_DIALOGUE)
    ]
    if not turns:
        raise cases.nothing("with a whole turn by the agent")

    def loss(speaker: Vanilla, turn: Decision) -> float:
        messages, said = speaker.messages(turn.state), [cases.task.plain(turn.text)]
        shaped_by = speaker.model.key, messages, said
        return loader.outputs.remembered("nll", shaped_by, list[float], lambda: speaker.model.nll(messages, said))[0]

    found = [[loss(each, turn) for each in speakers.values()] for turn in progress.each("Reading real turns", turns)]
    earned = dict(zip(speakers, np.array(found).T, strict=True))
    rows = estimates("turn_loss", earned, [turn.dialogue for turn in turns], cases.home)
    return evaluator.report(names[0]).with_rows(list(rows))
