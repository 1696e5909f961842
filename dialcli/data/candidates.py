"""Candidates that a language model writes."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from dialcli import progress, speech
from dialcli.backends.llm import LanguageModel, Refused, Sample, Sampling, side_by_side
from dialcli.data.decisions import Decision, decisions
from dialcli.data.prompts import fitted_prompt
from dialcli.dialogue import State
from dialcli.errors import DialError
from dialcli.files import code_digest, digest
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry

_SAMPLING = Sampling()
_ATTEMPTS = 4
_MOST_REFUSALS = 10
"""More than were stored: then it is not the fault of one prompt."""
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class GenerationCounts:
    """These counts give a shard's states, their stored candidates, and the states that were newly written for."""

    states: int
    candidates: int
    new_states: int


def write_candidates(state: State, task: Task, model: LanguageModel, count: int, seed: str) -> list[str]:
    """Sample up to `count` different, whole turns. Each has a seed and an opener of its own."""
    messages = fitted_prompt(state, task, model)
    rng = random.Random(seed)
    openers = rng.sample(task.prompt.openers, len(task.prompt.openers)) or [""]
    written: dict[str, None] = {}
    tried = 0
    for _ in range(_ATTEMPTS):
        numbers = range(tried, tried := tried + count - len(written))
        if not numbers:
            break
        samples = [Sample(rng.getrandbits(32), openers[number % len(openers)]) for number in numbers]
        replies = model.complete(messages, samples, _SAMPLING, finished=lambda text: "?" in text or "\n" in text)
        written |= dict.fromkeys(filter(None, map(speech.whole_sentences, replies)))
    return list(written)


def generate(
    workspace: Workspace,
    corpus: Corpus,
    entries: Sequence[CorpusEntry],
    model: LanguageModel,
    *,
    limit: int,
    count: int,
    seed: int,
    shard: tuple[int, int] = (0, 1),
) -> GenerationCounts:
    """Write and store candidates for one shard, counted from 0, of `limit` states.

    States that have their candidates already cost nothing.
    """
    task = load_task(corpus.task, workspace)
    chosen = sorted(islice(_spread(workspace, corpus, entries), limit), key=lambda decision: decision.key)
    part, parts = shard
    chosen = chosen[part * len(chosen) // parts : (part + 1) * len(chosen) // parts]
    keys = [
        digest(
            code_digest(),
            corpus.name,
            each.key,
            model.key,
            fitted_prompt(each.state, task, model),
            task.prompt,
            _SAMPLING,
            count,
            seed,
        )
        for each in chosen
    ]
    missing, candidates = [], 0
    for key, decision in zip(keys, chosen, strict=True):
        if (texts := workspace.candidates.get(key)) is None:
            missing.append((key, decision))
        else:
            workspace.candidates.put(key, corpus.name, *decision.key, model.name, texts)
            candidates += len(texts)

    def write(job: tuple[str, Decision]) -> tuple[str, Decision, list[str] | Refused]:
        try:
            return *job, write_candidates(job[1].state, task, model, count, digest(job[1].key, seed))
        except Refused as refusal:
            return *job, refusal

    written, refusals, new = side_by_side(model, write, missing, in_order=False), list[str](), 0
    label = f"Writing candidates for {len(missing):,} states"
    for _, (key, decision, result) in zip(progress.each(label, missing), written, strict=True):
        if isinstance(result, Refused):
            refusals.append(f"turn {decision.turn} of {decision.dialogue.id}: {result}")
            if len(refusals) >= _MOST_REFUSALS + new:
                break
        # An empty pool would hide an earlier one, and never be tried again.
        elif result:
            workspace.candidates.put(key, corpus.name, *decision.key, model.name, result)
            candidates, new = candidates + len(result), new + 1
    if refusals:
        raise DialError(f"{new:,} states were stored, and {len(refusals):,} refused, such as {refusals[0]}")
    if empty := len(missing) - new:
        progress.note(f"{model.name} wrote no whole turn for {empty:,} states, which are left undone.")
    return GenerationCounts(len(chosen), candidates, new)


def merge_candidates(source: Workspace, workspace: Workspace) -> tuple[int, int]:
    """Copy into `workspace` the stored candidates of `source` that it lacks.

    Return how many states' candidates were new, and how many belong to dialogues that are not there, or differ.
    """
    added = foreign = 0
    for name in source.corpora.tasks():
        here = workspace.corpora.get(name).entries if name in workspace.corpora.tasks() else ()
        same = {(each.id, each.digest) for each in here} & {
            (each.id, each.digest) for each in source.corpora.get(name).entries
        }
        ids = {id for id, _ in same}
        for key, dialogue, turn, model, texts in source.candidates.of(name):
            if dialogue not in ids:
                foreign += 1
            elif workspace.candidates.get(key) is None:
                workspace.candidates.put(key, name, dialogue, turn, model, texts)
                added += 1
    return added, foreign


def _spread(workspace: Workspace, corpus: Corpus, entries: Sequence[CorpusEntry]) -> Iterator[Decision]:
    """States in turn from each split and domain, and within those from each dialogue.

    The order is fixed, so a higher limit extends a lower one.
    """
    task = load_task(corpus.task, workspace)

    def states_of(entry: CorpusEntry) -> Iterator[Decision]:
        [dialogue] = workspace.corpora.read(corpus, [entry])
        answerable = [decision for decision in decisions(dialogue, task) if decision.turn]
        yield from sorted(answerable, key=lambda decision: digest(decision.key))

    groups: defaultdict[tuple[str, str], list[CorpusEntry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: digest(entry.id)):
        groups[entry.domain, entry.split or ""].append(entry)
    return _in_turn(_in_turn(map(states_of, groups[group])) for group in sorted(groups))


def _in_turn(streams: Iterable[Iterator[_Item]]) -> Iterator[_Item]:
    """One item from each stream, round after round. A stream is not started before its turn."""
    live = list(streams)
    while live:
        streams, live = live, []
        for stream in streams:
            for item in islice(stream, 1):
                live.append(stream)
                yield item
