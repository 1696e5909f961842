"""Chooses the corpus and the dialogues that a training learns from."""

from collections.abc import Iterable, Sequence

from dialcli.dialogue import Dialogue
from dialcli.errors import DialError, listed
from dialcli.files import code_digest, digest
from dialcli.methods.registry import entry_of
from dialcli.methods.request import TrainingRequest
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry, spread


def inputs_key(corpus: Corpus, dialogues: Iterable[Dialogue]) -> str:
    """Return a digest of the code, task and dialogues: all that a run depends on, beside its settings and models."""
    return digest(code_digest(), corpus.given_task, [digest(each) for each in dialogues])


def corpus_for(workspace: Workspace, method: str, name: str | None) -> Corpus:
    """Return the named corpus, or the one that the method fits. Of a task's own data sets, the first serves."""
    gives, tasks = entry_of(method).gives, workspace.corpora.tasks()
    known = {corpus: load_task(task, workspace) for corpus, task in tasks.items()}
    fitting = {corpus: task for corpus, task in known.items() if gives in task.learns}
    if name is None and fitting:
        own = [corpus for corpus in next(iter(fitting.values())).data_sets if corpus in fitting]
        name = next(iter(own or fitting)) if len(fitting) in (1, len(own)) else None
    corpus = workspace.corpora.get(name if fitting else name or next(iter(tasks), None))
    if corpus.name not in fitting:
        lack = ", which has no acts to plan" if gives == "planner" else ""
        raise DialError(
            f"{method} cannot learn the task {corpus.task} of {corpus.name}{lack}. "
            f"Train {load_task(corpus.task, workspace).usual_method} on it, or ingest a corpus of another task."
        )
    return corpus


def training_sets(
    workspace: Workspace, corpus: Corpus, request: TrainingRequest
) -> list[tuple[Corpus, list[CorpusEntry]]]:
    """Return each corpus that is learnt from, with its training entries.

    A task's own data set brings the others that were ingested apart, if it is taken whole.
    """
    taken = [(corpus, _training_entries(corpus, sorted(set(request.domains) or corpus.domains), request))]
    data_sets, known = load_task(corpus.task, workspace).data_sets, {entry.id: entry.digest for entry in corpus.entries}
    if corpus.name not in data_sets or request.domains or request.until or request.limit:
        return taken
    for name in data_sets:
        if workspace.corpora.tasks().get(name) == corpus.task:
            other = workspace.corpora.get(name)
            met = other.cases_with(known)
            if entries := [entry for entry in other.select("train") if entry.case not in met]:
                taken.append((other, entries))
    return taken


def _training_entries(corpus: Corpus, domains: Sequence[str], request: TrainingRequest) -> list[CorpusEntry]:
    if not (entries := corpus.select("train", domains)):
        usable = sorted({entry.domain for entry in corpus.select("train")})
        has = f"It has: {listed(usable)}." if usable else "Every dialogue names another split: see `dialcli export`."
        raise DialError(f"The training split has no case in {listed(domains)}. {has}")
    if not (entries := allowed_entries(corpus, entries, request)):
        raise DialError("No training dialogue is left. Give a later --until (it needs dates), or fewer --exclude.")
    return spread(entries, request.limit) if request.limit else entries


def allowed_entries(corpus: Corpus, entries: Iterable[CorpusEntry], request: TrainingRequest) -> list[CorpusEntry]:
    """Return the entries outside the excluded cases. With `until`, keep only those dated that year or earlier."""
    excluded, until = {corpus.find(id).case for id in request.excluded}, request.until
    kept = (entry for entry in entries if entry.case not in excluded)
    return [entry for entry in kept if until is None or (entry.date and entry.date.year <= until)]
