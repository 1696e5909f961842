"""From a request to a saved run."""

import datetime
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Any

import msgspec

from dialcli import progress
from dialcli.backends import catalog, device
from dialcli.backends.encoder import Encoder, encoder_checksum
from dialcli.backends.llm import LanguageModel
from dialcli.backends.tuned import run_behind
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError, listed
from dialcli.experience.embeddings import Embedder
from dialcli.experience.induction import with_acts
from dialcli.files import code_digest, digest
from dialcli.methods import METHODS, RESERVED, entry_of
from dialcli.methods.calibration import Calibration
from dialcli.methods.configuring import configure
from dialcli.methods.method import Job, Method, no_download
from dialcli.tasks import Task, load_task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, Entry, spread
from dialcli.workspace.origins import of_corpora
from dialcli.workspace.runs import Run, RunRecord
from dialcli.workspace.task_files import is_reference, stored_text

_RECORDED_PACKAGES = ("dialcli", "torch", "numpy", "scipy", "nltk", "tokenizers", "sentence-transformers")


def no_llm() -> LanguageModel:
    raise DialError("This training needs a language model. Name one with --llm.")


@dataclass(frozen=True)
class Request:
    method: str
    corpus: str | None = None
    domains: Sequence[str] = ()
    name: str | None = None
    preset: str = "default"
    seed: int = 0
    overrides: Mapping[str, Any] = field(default_factory=dict)
    calibration: str | None = None
    device: str | None = None
    excluded: Sequence[str] = ()
    """Dialogues, by id or its beginning, whose cases are left out."""
    until: int | None = None
    """The last year to learn from."""
    open_llm: Callable[[], LanguageModel] = no_llm
    llm: str | None = None
    permit: Callable[[str], None] = no_download
    limit: int | None = None
    """The most dialogues to learn from."""

    @property
    def run_name(self) -> str:
        parts = [self.method, *self.domains, *[self.preset] * (self.preset != "default")]
        return self.name or re.sub(r"[^\w.-]+", "-", "-".join(parts))


def train(workspace: Workspace, request: Request) -> Run:
    started = time.monotonic()
    workspace.require_writable()
    corpus = corpus_for(workspace, request.method, request.corpus)
    method = configure(request.method, request.preset, request.overrides, load_task(corpus.task))
    domains = sorted(set(request.domains) or corpus.domains)
    taken = training_sets(workspace, corpus, request)
    if request.run_name in (*RESERVED, *catalog.known()):
        raise DialError(f"'{request.run_name}' is the name of a built-in agent or model. Give another --name.")
    workspace.runs.check_name(request.run_name, corpus.name)
    calibration = _reused_calibration(workspace, request, method)
    where, begun = device.torch_device(request.device), run_behind(workspace, request.llm)
    corpora = of_corpora(*(each.name for each, _ in taken))
    embedder = Embedder(Encoder(method.encoder, request.device), workspace.embeddings(corpora))

    task = _task_for(workspace, request, *taken[0])
    task_text = stored_text(task.name) if is_reference(task.name) else ""
    counts = " and ".join(f"{len(its)} dialogues of {each.name}" for each, its in taken)
    progress.note(f"Training {request.run_name} on {counts}.")
    dialogues = [dialogue for each, its in taken for dialogue in workspace.corpora.read(each, its)]
    if task.game == "inquiry" and not task.dimensions and not any(each.goal for each in dialogues):
        progress.note(
            "No training dialogue has a goal, so the reward leaves out the terms that compare a turn with it."
        )
    trained_on = _joined({entry.id: entry.digest for entry in its} for _, its in taken)
    config = msgspec.to_builtins(method) | {"encoder": embedder.encoder.name}
    inputs, sources = inputs_key(corpus, dialogues), corpora | (begun.sources if begun else frozenset())
    key = digest(request.method, config, request.seed, embedder.encoder.key, inputs, task)
    with workspace.runs.checkpoints(key, sources) as folder:
        job = Job(
            name=request.run_name,
            workspace=workspace,
            corpus=replace(corpus, entries=tuple(_allowed(corpus, corpus.entries, request))),
            sources=sources,
            domains=domains,
            dialogues=dialogues,
            trained_on=trained_on,
            inputs=inputs,
            task=task,
            embedder=embedder,
            seed=request.seed,
            device=where,
            device_flag=request.device,
            checkpoints=folder,
            open_llm=request.open_llm,
            llm=request.llm,
            permit=request.permit,
            calibration=calibration,
        )
        fitted = method.fit(job)
        built_on = [run for key in ("llm", "begun_from") if (run := run_behind(workspace, fitted.report.get(key)))]
        others = {*(each.name for each, _ in taken), *(name for run in built_on for name in run.corpora)}
        encoders = {value for name, value in config.items() if name.endswith("encoder")}
        record = RunRecord(
            method=request.method,
            preset=request.preset,
            corpus=corpus.name,
            task=task.name,
            domains=domains,
            seed=request.seed,
            encoder=embedder.encoder.name,
            config=config,
            created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - started, 1),
            versions={name: version(name) for name in _RECORDED_PACKAGES},
            trained_on=_joined([trained_on, *(run.record.trained_on for run in built_on)]),
            validated_on=fitted.calibration.dialogues if fitted.calibration else {},
            report=fitted.report | {"device": where},
            other_corpora=sorted(others - {corpus.name}),
            encoders={name: encoder_checksum(name) for name in sorted(encoders)},
            inputs=inputs,
        )
        with workspace.runs.create(request.run_name, record) as run_folder:
            fitted.model.save(run_folder)
            if fitted.calibration:
                fitted.calibration.save(run_folder)
            if task_text:
                # A removal may have found it unused meanwhile.
                workspace.task_files.put(task.name.partition("@")[0], task_text)
    return workspace.runs.get(f"{request.run_name}@{run_folder.name}")


def inputs_key(corpus: Corpus, dialogues: Iterable[Dialogue]) -> str:
    """All that a run depends on, beside its settings and its models."""
    return digest(code_digest(), corpus.given_task, [digest(each) for each in dialogues])


def corpus_for(workspace: Workspace, method: str, name: str | None) -> Corpus:
    """The named corpus, or the one that the method fits. Of a task's own data sets, the first serves."""
    gives, tasks = entry_of(method).gives, workspace.corpora.tasks()
    known = {corpus: load_task(task) for corpus, task in tasks.items()}
    fitting = {
        corpus: task
        for corpus, task in known.items()
        if gives == "voice" or (gives == "steerer") == bool(task.dimensions)
    }
    if name is None and fitting:
        own = [corpus for corpus in next(iter(fitting.values())).data_sets if corpus in fitting]
        name = next(iter(own or fitting)) if len(fitting) in (1, len(own)) else None
    corpus = workspace.corpora.get(name if fitting else name or next(iter(tasks), None))
    if corpus.name not in fitting:
        raise DialError(
            f"{method} cannot learn the task {corpus.task} of {corpus.name}. "
            f"Train {load_task(corpus.task).usual_method} on it, or ingest a corpus of another task."
        )
    return corpus


def training_sets(workspace: Workspace, corpus: Corpus, request: Request) -> list[tuple[Corpus, list[Entry]]]:
    """What is learnt from. A task's own data set brings the others that were ingested apart, if it is taken whole."""
    taken = [(corpus, _training_entries(corpus, sorted(set(request.domains) or corpus.domains), request))]
    data_sets, known = load_task(corpus.task).data_sets, {entry.id: entry.digest for entry in corpus.entries}
    if corpus.name not in data_sets or request.domains or request.until or request.limit:
        return taken
    for name in data_sets:
        if workspace.corpora.tasks().get(name) == corpus.task:
            other = workspace.corpora.get(name)
            met = other.cases_with(known)
            if entries := [entry for entry in other.select("train") if entry.case not in met]:
                taken.append((other, entries))
    return taken


def _training_entries(corpus: Corpus, domains: Sequence[str], request: Request) -> list[Entry]:
    if not (entries := corpus.select("train", domains)):
        usable = sorted({entry.domain for entry in corpus.select("train")})
        has = f"It has: {listed(usable)}." if usable else "Every dialogue names another split: see `dialcli export`."
        raise DialError(f"The training split has no case in {listed(domains)}. {has}")
    if not (entries := _allowed(corpus, entries, request)):
        raise DialError("No training dialogue is left. Give a later --until (it needs dates), or fewer --exclude.")
    return spread(entries, request.limit) if request.limit else entries


def _allowed(corpus: Corpus, entries: Iterable[Entry], request: Request) -> list[Entry]:
    excluded, until = {corpus.find(id).case for id in request.excluded}, request.until
    kept = (entry for entry in entries if entry.case not in excluded)
    return [entry for entry in kept if until is None or (entry.date and entry.date.year <= until)]


def _task_for(workspace: Workspace, request: Request, corpus: Corpus, entries: Sequence[Entry]) -> Task:
    """Found acts hold sentences, so a run gets none that it does not need, and none from what it leaves out."""
    given = load_task(corpus.given_task)
    if not METHODS[request.method].needs_acts:
        return given
    if given.own_acts and given.repertoire.acts and len(entries) < len(corpus.select("train")):
        progress.note(
            f"The task of {corpus.name} has its acts already, and their examples may come from dialogues that this run "
            "leaves out. To have them found anew, remove them with `dialcli corpora task`."
        )
    return load_task(with_acts(workspace, corpus, entries, request.device).task)


def _joined(parts: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Digests by id. Where two corpora use one id, neither dialogue is lost."""
    joined = dict[str, str]()
    for id, text in (pair for part in parts for pair in part.items()):
        joined[id if joined.get(id, text) == text else f"{id}~{text[:6]}"] = text
    return joined


def _reused_calibration(workspace: Workspace, request: Request, method: Method) -> Calibration | None:
    if request.calibration is None:
        return None
    if not method.calibrates:
        raise DialError(f"{request.method} does not calibrate its rewards. Leave --calibration out, or train rol.")
    calibration = Calibration.load(workspace.runs.get(request.calibration).folder)
    if calibration is None:
        raise DialError(
            f"{request.calibration} has no calibration. Run `dialcli calibrate {request.calibration}` first."
        )
    if not calibration.trusted:
        progress.note(f"Using the line of {request.calibration} as asked. {calibration.verdict}")
    return calibration
