"""From a request to a saved run."""

import datetime
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import msgspec

from dialcli import progress
from dialcli.arguments import as_builtin, as_list, require_at_least
from dialcli.backends import device
from dialcli.backends.choosing import Consent, LlmChoice, LlmName
from dialcli.backends.encoder import Encoder, encoder_checksum
from dialcli.backends.tuned import run_behind
from dialcli.data.env import env_of
from dialcli.data.features.embeddings import Embedder
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.methods.base import Calibration, Job, Method
from dialcli.methods.config import configure
from dialcli.methods.registry import entry_of, require_unreserved
from dialcli.methods.request import TrainingRequest
from dialcli.methods.training_data import allowed_entries, corpus_for, inputs_key, training_sets
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry
from dialcli.workspace.origins import of_corpora
from dialcli.workspace.runs import Run, RunRecord
from dialcli.workspace.task_files import is_reference

_RECORDED_PACKAGES = ("dialcli", "torch", "numpy", "scipy", "nltk", "tokenizers", "sentence-transformers")


def train(
    workspace: Workspace,
    method: str | type[Method],
    *,
    corpus: str | None = None,
    domain: str | Sequence[str] = (),
    name: str | None = None,
    preset: str = "default",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    seeds: int = 1,
    exclude: str | Sequence[str] = (),
    until: int | None = None,
    limit: int | None = None,
    calibration: str | Run | None = None,
    llm: LlmName = None,
    yes: Consent = False,
    device: str | None = None,
) -> Run:
    """Train an agent, save it, and return its run. The arguments are the options of `dialcli train`.

    `method` is a name such as "rol", or a subclass of `RankingMethod`. `settings` holds what `--set` would.
    With several `seeds`, each is a version of the run, and the last is returned.
    """
    require_at_least(0, seed=seed)
    require_at_least(1, seeds=seeds, limit=limit)
    if not isinstance(method, str):
        from dialcli.methods.rankers.custom import require_ranker

        require_ranker(method)
    model = LlmChoice(workspace, llm, device, yes)
    request = TrainingRequest(
        method,
        corpus,
        as_list(domain),
        name,
        preset,
        seed,
        msgspec.to_builtins(dict(settings or {}), enc_hook=as_builtin),
        calibration.reference if isinstance(calibration, Run) else calibration,
        device,
        excluded=as_list(exclude),
        until=until,
        open_llm=model.open,
        llm=model.name,
        permit=model.permit,
        limit=limit,
    )
    return train_run(workspace, request) if seeds == 1 else _train_seeds(workspace, request, range(seed, seed + seeds))


def train_run(workspace: Workspace, request: TrainingRequest) -> Run:
    """Train one seed, and save it as the next version of its name."""
    started = time.monotonic()
    workspace.require_writable()
    corpus = corpus_for(workspace, request.method_name, request.corpus)
    method = configure(request.method, request.preset, request.overrides, load_task(corpus.task, workspace))
    domains = sorted(set(request.domains) or corpus.domains)
    taken = training_sets(workspace, corpus, request)
    require_unreserved(request.run_name)
    workspace.runs.check_name(request.run_name, corpus.name)
    calibration = _reused_calibration(workspace, request, method)
    where, begun = device.torch_device(request.device), run_behind(workspace, request.llm)
    corpora = of_corpora(*(each.name for each, _ in taken))
    embedder = Embedder(Encoder(method.encoder, request.device), workspace.embeddings(corpora))

    config = msgspec.to_builtins(method) | {"encoder": embedder.encoder.name} | _to_open_it(request, method)
    task = _task_for(workspace, request, *taken[0])
    task_text = workspace.task_files.text(task.name) if is_reference(task.name) else ""
    counts = " and ".join(f"{len(its)} dialogues of {each.name}" for each, its in taken)
    progress.note(f"Training {request.run_name} on {counts}.")
    dialogues = [dialogue for each, its in taken for dialogue in workspace.corpora.read(each, its)]
    for line in env_of(task).notes_on(dialogues):
        progress.note(line)
    trained_on = _joined({entry.id: entry.digest for entry in its} for _, its in taken)
    inputs, sources = inputs_key(corpus, dialogues), corpora | (begun.sources if begun else frozenset())
    key = digest(request.method_name, config, request.seed, embedder.encoder.key, inputs, task)
    # A user's loss may have been edited since a kill, and no key would show it.
    with workspace.runs.checkpoints(key, sources, resumes=isinstance(request.method, str)) as folder:
        job = Job(
            name=request.run_name,
            workspace=workspace,
            corpus=replace(corpus, entries=tuple(allowed_entries(corpus, corpus.entries, request))),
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
        built_on = [run for name in fitted.report.built_on if (run := run_behind(workspace, name))]
        others = {*(each.name for each, _ in taken), *(name for run in built_on for name in run.corpora)}
        encoders = {value for name, value in config.items() if name in ("encoder", "coherence_encoder")}
        record = RunRecord(
            method=request.method_name,
            preset=request.preset,
            corpus=corpus.name,
            task=task.name,
            domains=domains,
            seed=request.seed,
            encoder=embedder.encoder.name,
            config=config,
            # As exact as a corpus's, which it is compared with.
            created=datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
            seconds=round(time.monotonic() - started, 1),
            versions={name: version(name) for name in _RECORDED_PACKAGES},
            trained_on=_joined([trained_on, *(run.record.trained_on for run in built_on)]),
            validated_on=fitted.calibration.dialogues if fitted.calibration else {},
            report=msgspec.structs.replace(fitted.report, device=where),
            other_corpora=sorted(others - {corpus.name}),
            encoders={name: encoder_checksum(name) for name in sorted(encoders)},
            inputs=inputs,
            seeds=list(request.seeds),
            seed_group=request.seed_group,
        )
        with workspace.runs.create(request.run_name, record) as run_folder:
            fitted.model.save(run_folder)
            if fitted.calibration:
                fitted.calibration.save(run_folder)
            if task_text:
                # A removal may have found it unused meanwhile.
                workspace.task_files.put(task.name.partition("@")[0], task_text)
    return workspace.runs.get(f"{request.run_name}@{run_folder.name}")


def _train_seeds(workspace: Workspace, request: TrainingRequest, seeds: Sequence[int]) -> Run:
    """After a kill, the same request keeps the seeds that were finished."""
    corpus = corpus_for(workspace, request.method_name, request.corpus)
    taken = training_sets(workspace, corpus, request)
    inputs = inputs_key(corpus, (dialogue for each, its in taken for dialogue in workspace.corpora.read(each, its)))
    asked = digest(request.key, list(seeds), inputs)[:16]
    done = workspace.runs.seeds_of(request.run_name) if workspace.runs.versions(request.run_name) else []
    resumes = isinstance(request.method, str) and 0 < len(done) < len(seeds)
    if resumes and done[0].record.seed_group.startswith(asked):
        group = done[0].record.seed_group
        progress.note(f"Carrying on: {len(done)} of {len(seeds)} seeds are trained.")
    else:
        group, done = f"{asked}-{uuid.uuid4().hex[:8]}", []
    for seed in sorted(set(seeds) - {run.record.seed for run in done}):
        progress.note(f"Seed {seed}: {len(done) + 1} of {len(seeds)}.")
        done.append(train_run(workspace, replace(request, seed=seed, seeds=seeds, seed_group=group)))
    return done[-1]


def _to_open_it(request: TrainingRequest, method: Method) -> dict[str, Any]:
    """Return what a run of a user's own ranker must record, as its class will not be at hand."""
    if isinstance(request.method, str):
        return {}
    from dialcli.methods.rankers.custom import score_weights

    return {"score_weights": score_weights(method)}


def _task_for(workspace: Workspace, request: TrainingRequest, corpus: Corpus, entries: Sequence[CorpusEntry]) -> Task:
    """Found acts hold sentences, so a run gets none that it does not need, and none from what it leaves out."""
    given = load_task(corpus.given_task, workspace)
    if not entry_of(request.method_name).needs_acts:
        return given
    return load_task(env_of(given).with_acts(workspace, corpus, entries, request.device).task, workspace)


def _joined(parts: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Digests by id. Where two corpora use one id, neither dialogue is lost."""
    joined = dict[str, str]()
    for id, text in (pair for part in parts for pair in part.items()):
        joined[id if joined.get(id, text) == text else f"{id}~{text[:6]}"] = text
    return joined


def _reused_calibration(workspace: Workspace, request: TrainingRequest, method: Method) -> Calibration | None:
    if request.calibration is None:
        return None
    if not method.calibrates:
        raise DialError(f"{request.method_name} does not calibrate its rewards. Leave --calibration out, or train rol.")
    calibration = Calibration.load(workspace.runs.get(request.calibration).folder)
    if calibration is None:
        raise DialError(
            f"{request.calibration} has no calibration. Run `dialcli calibrate {request.calibration}` first."
        )
    if not calibration.trusted:
        progress.note(f"Using the line of {request.calibration} as asked. {calibration.verdict}")
    return calibration
