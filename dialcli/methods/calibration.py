"""Measures a model's agreement in and out of domain, and predicts its hit rate where it has no labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from dialcli.errors import DialError
from dialcli.experience.pools import Pool
from dialcli.files import staged
from dialcli.games import game_of
from dialcli.methods.model import RankingModel
from dialcli.metrics import agreement
from dialcli.tasks import Task, load_task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, Entry, spread
from dialcli.workspace.runs import CALIBRATION


class CannotCalibrate(Exception):
    pass


class Calibration(msgspec.Struct, frozen=True):
    k: float
    b: float
    r2: float
    pairs: int
    predicted: dict[str, float | None]
    """The ensemble's hit rate on the targets, by `aline_s` and `aline_d`."""
    in_domain_hit_rate: float
    probit: bool
    targets: list[str]
    states: dict[str, int]
    points: list[tuple[float, float]]
    """Each pair's agreement in domain and on the targets."""
    dialogues: dict[str, str]

    @property
    def trusted(self) -> bool:
        return self.r2 > agreement.TRUSTED_R2 and self.k > 0

    @property
    def verdict(self) -> str:
        found = f"R² is {self.r2:.3f} and k is {self.k:.2f}"
        if self.trusted:
            return f"The fit is good enough to trust: {found}."
        return (
            f"The fit is too poor to trust: {found}, where R² must exceed {agreement.TRUSTED_R2} and k must exceed 0."
        )

    def save(self, run_folder: Path) -> None:
        with staged(run_folder / CALIBRATION) as building:
            building.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, run_folder: Path) -> "Calibration | None":
        path = run_folder / CALIBRATION
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else None
        except msgspec.DecodeError as error:
            raise DialError(f"{path} is damaged ({error}). Run `dialcli calibrate` on that run again.") from error


@dataclass(frozen=True)
class HeldOut:
    """Validation dialogues of the training domains, and of the target domains."""

    workspace: Workspace
    corpus: Corpus
    source: list[Entry]
    target: list[Entry]

    @classmethod
    def select(
        cls,
        workspace: Workspace,
        corpus: Corpus,
        domains: Sequence[str],
        targets: Sequence[str],
        trained_on: Mapping[str, str],
    ) -> "HeldOut":
        """With no `targets`, all other domains. The cases of `trained_on` are left out."""
        targets = targets or [domain for domain in corpus.domains if domain not in domains]
        seen = corpus.cases_with(trained_on)
        most = game_of(load_task(corpus.task)).enough_dialogues
        source, target = (
            spread([entry for entry in corpus.select("validation", wanted) if entry.case not in seen], most)
            for wanted in ([domain for domain in domains if domain in corpus.domains], targets)
        )
        return cls(workspace, corpus, source, target)

    def pools(self, entries: list[Entry], task: Task) -> list[Pool]:
        return game_of(task).pools(list(self.workspace.corpora.read(self.corpus, entries)))["hit_at_1"]


def calibrate(model: RankingModel, held_out: HeldOut, *, probit: bool = True) -> Calibration:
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
    """From picks as `RankingModel.picks` gives them, and the source's answers. It names no targets or dialogues."""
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
