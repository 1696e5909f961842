"""Compares agents on cases that none of them has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from dialcli.agents.loading import find_run, load_ranker
from dialcli.backends.encoder import Encoder
from dialcli.errors import DialError
from dialcli.evaluation.report import METRICS, Difference, Report, Result
from dialcli.evaluation.trial import Trial
from dialcli.experience.embeddings import Embedder
from dialcli.methods import BASELINES
from dialcli.metrics.intervals import clustered_mean
from dialcli.tasks import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.corpora import Corpus, Entry, spread
from dialcli.workspace.runs import Run


def compare(
    workspace: Workspace,
    agents: Sequence[str],
    *,
    corpus_name: str | None = None,
    domains: Sequence[str] = (),
    split: str = "test",
    limit: int | None = None,
    history: int | None = None,
    device: str | None = None,
) -> Report:
    """`domains` count as in domain; by default those that the first run was trained on."""
    agents = list(dict.fromkeys(agents or _newest_run_and_baselines(workspace, corpus_name)))
    runs = [run for name in agents if (run := find_run(workspace, name))]
    corpus = workspace.corpora.get(corpus_name or next((run.record.corpus for run in runs), None))
    corpus.select(domains=domains)
    home = set(domains or next((run.record.domains for run in runs), ()))
    entries, notes = _unseen(corpus, split, runs)
    entries = spread(entries, limit)
    if not home & set(corpus.domains) or home >= set(corpus.domains):
        home = set()
    notes += [
        f"{run.name} was trained on {', '.join(sorted(abroad))}, which here counts as out of domain."
        for run in runs
        if home and (abroad := set(run.record.domains) - home)
    ]

    dialogues = list(workspace.corpora.read(corpus, entries))
    # Every agent's pick_reward is measured with the default encoder, whichever it ranks with.
    embedder = Embedder(Encoder(device_flag=device), workspace.embeddings)
    trial = Trial(dialogues, workspace.candidates.by_state(corpus.name), load_task(corpus.task), embedder, history)
    if not trial.pools:
        raise DialError(
            f"The {split} split of {corpus.name} has no unseen dialogue with eight or more turns by the agent. "
            "Ingest more dialogues, or longer ones."
        )
    picks = {
        name: trial.picks(load_ranker(workspace, name, corpus=corpus.name, device=device, cache_embeddings=True))
        for name in agents
    }
    rows = list(_estimates(trial, picks, home))
    if "pick_reward" not in trial.measures:
        notes.append("pick_reward is left out: none of these cases has a conclusion.")
    if "top_selection" not in trial.measures:
        notes.append(
            f"top_selection and ROUGE need generated pools: run `dialcli generate-candidates --split {split}`."
        )
    results = [row for row in rows if not isinstance(row, Difference)]
    return Report(corpus.name, split, results, [row for row in rows if isinstance(row, Difference)], notes)


def _newest_run_and_baselines(workspace: Workspace, corpus: str | None) -> list[str]:
    names = [run.name for run in workspace.runs.readable() if corpus in (None, run.record.corpus)]
    return [*names[-1:], *BASELINES]


def _unseen(corpus: Corpus, split: str, runs: Sequence[Run]) -> tuple[list[Entry], list[str]]:
    """Splits move as a corpus grows, so a run may have met what is now held out."""
    met = [run.record.trained_on | (run.record.validated_on if split == "test" else {}) for run in runs]
    seen = {case for dialogues in met for case in corpus.cases_with(dialogues)}
    entries = corpus.select(split)
    unseen = [entry for entry in entries if entry.case not in seen]
    left_out = len(entries) - len(unseen)
    return unseen, [f"{left_out} {split} dialogues are left out, because a run has seen their cases."] * bool(left_out)


def _estimates(trial: Trial, picks: dict[str, np.ndarray], home: set[str]) -> Iterator[Result]:
    first, *others = picks
    for metric in (name for name in METRICS if name in trial.measures):
        dialogues = [trial.pools[row].decision.dialogue for row in trial.measures[metric].rows]
        cases = np.array([dialogue.case for dialogue in dialogues])
        inside = np.array([dialogue.domain in home for dialogue in dialogues])
        subsets = ({"out_of_domain": ~inside, "in_domain": inside} if home else {}) | {"all": np.ones_like(inside)}
        earned = {agent: trial.earned(metric, chosen) for agent, chosen in picks.items()}
        bounds = (-1, 1) if metric == "pick_reward" else (0, 1)
        for subset, kept in subsets.items():
            if not kept.any():
                continue
            for agent, values in earned.items():
                yield Result(agent, subset, metric, **asdict(clustered_mean(values[kept], cases[kept], bounds)))
            for other in others:
                gap = clustered_mean((earned[first] - earned[other])[kept], cases[kept], (-1, 1))
                yield Difference(first, subset, metric, **asdict(gap), against=other)
