"""Measures a model's agreement in and out of domain, and predicts its hit rate where it has no labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from dialcli.data.env import env_of
from dialcli.data.pools import Pool
from dialcli.errors import DialError
from dialcli.methods.base import Calibration
from dialcli.methods.load import load_model
from dialcli.methods.rankers.model import RankingModel
from dialcli.metrics import agreement
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry, spread
from dialcli.workspace.runs import Run


class CannotCalibrate(Exception):
    """This is raised when no agreement line can be measured. Its message is a clause that says why."""


@dataclass(frozen=True)
class HeldOut:
    """This holds the validation dialogues of the training domains (`source`), and of the target domains."""

    workspace: Workspace
    corpus: Corpus
    source: list[CorpusEntry]
    target: list[CorpusEntry]

    @classmethod
    def select(
        cls,
        workspace: Workspace,
        corpus: Corpus,
        domains: Sequence[str],
        targets: Sequence[str],
        trained_on: Mapping[str, str],
    ) -> "HeldOut":
        """Choose a fixed sample of each side's validation dialogues, leaving out the cases of `trained_on`.

        With no `targets`, all other domains are the targets.
        """
        targets = targets or [domain for domain in corpus.domains if domain not in domains]
        seen = corpus.cases_with(trained_on)
        most = env_of(load_task(corpus.task, workspace)).enough_dialogues
        source, target = (
            spread([entry for entry in corpus.select("validation", wanted) if entry.case not in seen], most)
            for wanted in ([domain for domain in domains if domain in corpus.domains], targets)
        )
        return cls(workspace, corpus, source, target)

    def pools(self, entries: list[CorpusEntry], task: Task) -> list[Pool]:
        """Read these entries' dialogues, and return the pools that hit@1 is measured on."""
        return env_of(task).pools(list(self.workspace.corpora.read(self.corpus, entries)))["hit_at_1"]


def calibrate(model: RankingModel, held_out: HeldOut, *, probit: bool = True) -> Calibration:
    """Fit the agreement line to the model's picks on held-out pools, or raise `CannotCalibrate`."""
    source, target = held_out.pools(held_out.source, model.task), held_out.pools(held_out.target, model.task)
    if not target:
        raise CannotCalibrate(
            "there is no validation case in a target domain. Train on fewer domains (--domain), or ingest more cases."
        )
    if not source:
        raise CannotCalibrate("the training domains have no validation case to measure agreement on. Ingest more.")
    # Of the targets only the picks are used, never which candidate was the real one.
    source_picks, target_picks = (model.picks([pool.choice for pool in pools]) for pools in (source, target))
    return msgspec.structs.replace(
        from_picks(source_picks, np.array([pool.answer for pool in source]), target_picks, probit=probit),
        targets=sorted({entry.domain for entry in held_out.target}),
        dialogues={entry.id: entry.digest for entry in held_out.source + held_out.target},
    )


def from_picks(
    source_picks: np.ndarray, answers: np.ndarray, target_picks: np.ndarray, *, probit: bool = True
) -> Calibration:
    """Fit the agreement line to picks as `RankingModel.picks` gives them, and predict the targets' hit rate.

    `answers` are the source's. The calibration names no targets or dialogues.
    """
    accuracy = (source_picks == answers).mean(axis=1)
    pairs = agreement.usable_pairs(source_picks[:-1], target_picks[:-1])
    on_probit = agreement.fit_line(pairs.source, pairs.target)
    line = agreement.fit_line(pairs.source, pairs.target, probit=probit)
    if line is None or on_probit is None:
        raise CannotCalibrate("the networks agree too uniformly to fix a line. Train with more members or steps.")
    by_own_pairs = agreement.aline_d(on_probit, accuracy, agreement.usable_pairs(source_picks, target_picks))[-1]
    return Calibration(
        k=line.k,
        b=line.b,
        r2=line.r2,
        pairs=len(pairs.source),
        predicted={
            "aline_s": float(agreement.aline_s(on_probit, accuracy)[-1]),
            "aline_d": None if np.isnan(by_own_pairs) else float(by_own_pairs),
        },
        in_domain_hit_rate=float(accuracy[-1]),
        probit=probit,
        targets=[],
        states={"in_domain": source_picks.shape[1], "target": target_picks.shape[1]},
        points=list(zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)),
        dialogues={},
    )


def calibrate_run(workspace: Workspace, run: Run, targets: Sequence[str], device_flag: str | None) -> Calibration:
    """Measure the run's line, and keep it for `train rol --calibration`."""
    record = run.record
    corpus = workspace.corpora.get(record.corpus)
    model = load_model(workspace, run, workspace.embeddings(corpus.sources), device_flag)
    if not isinstance(model, RankingModel):
        raise DialError(f"{run.name} is no ranker, and only a ranker has an agreement line. Calibrate a run of rol.")
    if inside := sorted(set(targets) & set(record.domains)):
        raise DialError(f"{run.name} was trained on {', '.join(inside)}. Give --target other domains.")
    held_out = HeldOut.select(workspace, corpus, record.domains, targets, record.trained_on)
    if empty := sorted(set(targets) - {entry.domain for entry in held_out.target}):
        raise DialError(f"There is no validation case in {', '.join(empty)}. Give --target other domains, or none.")
    try:
        calibration = calibrate(model, held_out, probit=record.config.get("probit", True))
    except CannotCalibrate as reason:
        raise DialError(f"Cannot calibrate {run.name}: {reason}") from reason
    if not workspace.database.read_only:
        calibration.save(run.folder)
    return calibration
