"""Sources in, a stored corpus out."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from dialcli import progress
from dialcli.dialogue import Dialogue
from dialcli.ingest.arrivals import Arrivals
from dialcli.ingest.corrections import Corrections
from dialcli.ingest.intake import Intake
from dialcli.ingest.merging import Merger
from dialcli.ingest.oyez import OyezReader
from dialcli.ingest.scdb import SupremeCourtDatabase
from dialcli.ingest.sources import Skipped
from dialcli.tasks.loading import GivenTask
from dialcli.workspace import Workspace, removal
from dialcli.workspace.corpus_writer import CorpusWriter
from dialcli.workspace.entries import Corpus

_NOTES = {
    "guessed": "The domains of {:,} dialogues were guessed by the shipped classifier; {why}.",
    "renamed": "Dialogues that have the id of another, and get a suffix: {:,}. If they correct those, add --replace.",
    "recast": "Stored dialogues that have other speakers or roles now: {:,}.",
    "revised": "Stored dialogues that have another case, date, split, title, context or goal now: {:,}.",
    "replaced": "Stored dialogues that were replaced by their corrected text: {:,}.",
    "dropped": "Stored dialogues that were removed, as their file no longer gives them: {:,}.",
    "shared": "Dialogues that their file no longer gives, but another did: {:,}. To remove them, add --replace.",
    "kept": "Dialogues that keep a stored context or goal, which these files lack: {:,}. To drop it, add --replace.",
    "near_copies": "Cases that hold a near copy of another's dialogue, and share its split: {:,}.",
    "overruled": "Dialogues moved from the split that they name, to be with their case or a near copy: {:,}.",
}


@dataclass(frozen=True)
class Ingested:
    corpus: Corpus
    added: int
    merged: int
    """Copies of dialogues that were read before in the same call."""
    skipped: list[Skipped]
    notes: list[str]
    replaced: int
    removed: int


def ingest(
    workspace: Workspace,
    sources: Sequence[str],
    *,
    corpus: str | None = None,
    task: GivenTask | None = None,
    format: str | None = None,
    scdb: str | None = None,
    terms: range | None = None,
    agents: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    replacing: bool = False,
) -> Ingested:
    """All is read first, and then stored in one transaction, so a failure leaves the workspace as it was."""
    workspace.require_writable()
    store = workspace.corpora
    intake = Intake(sources, store.tasks(), corpus, task.task if task else None, format, terms, agents, columns or {})
    with closing(Arrivals(workspace.folder)) as arrivals:
        guessed = _read(intake, arrivals, SupremeCourtDatabase(scdb) if scdb else None)
        name = intake.corpus
        assert name
        with workspace.database.transaction():
            writer = CorpusWriter(workspace.database, name, intake.held[name])
            before = set(writer.digests())
            stale = Corrections(writer, arrivals.by_file, intake.passed_over, intake.faults, replacing=replacing)
            for id in stale.replaced | stale.dropped:
                writer.delete(id)
            merger = Merger(writer, stale, intake.skipped)
            for arrival in arrivals:
                merger.take(arrival)
            merger.finish()
            if writer.withdrawn:
                writer.forget_what_was_made()
            if task and task.text:
                store.set_task(name, task.stored_in(workspace))
            splits = store.assign_splits(name)
            stored = store.get(name)
    counts = {"guessed": guessed, **merger.counts, "replaced": len(stale.replaced), "dropped": len(stale.dropped)}
    counts |= {"shared": len(stale.shared), "near_copies": splits.near_copies, "overruled": splits.overruled}
    why = "--scdb does not cover them" if scdb else "--scdb would give the recorded ones"
    notes = [*intake.notes, *(_NOTES[kind].format(count, why=why) for kind, count in counts.items() if count)]
    if writer.withdrawn:
        notes += removal.withdraw_text(workspace, name, writer.withdrawn)
    elif counts.get("revised") or counts.get("recast"):
        workspace.database.erase_deleted()
    for note in notes:
        progress.note(note)
    added = max(0, len(stored.entries) - len(before - stale.dropped))
    merged = merger.taken.total() - len(merger.taken)
    return Ingested(stored, added, merged, intake.skipped, notes, len(stale.replaced), len(stale.dropped))


def _read(intake: Intake, arrivals: Arrivals, database: SupremeCourtDatabase | None) -> int:
    """Return how many domains the classifier guessed."""
    guessed = 0
    for taken in intake:
        known = (database and database.domain(taken.dialogue)) or taken.dialogue.domain
        # The classifier knows only fields of law.
        guess = not known and taken.task.extends == OyezReader.task
        arrivals.add(taken, _guessed(taken.dialogue) if guess else known or "others", domain_guessed=not known)
        guessed += guess
    intake.require_any()
    return guessed


def _guessed(dialogue: Dialogue) -> str:
    # Loading it takes longer than a small file does.
    from dialcli.ingest.domain_classifier import shipped_classifier

    return shipped_classifier().predict(dialogue)
