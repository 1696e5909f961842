"""The cases of a corpus that runs have met."""

from collections.abc import Mapping, Sequence

from dialcli.workspace import near_copies
from dialcli.workspace.corpora import CorpusStore
from dialcli.workspace.entries import Corpus
from dialcli.workspace.runs import Run, Sketches


def seen_cases(store: CorpusStore, corpus: Corpus, runs: Sequence[Run], *, validated: bool) -> set[str]:
    """Return the corpus's cases that the runs trained on, and with `validated` those that they were validated on.

    A case also counts if it holds a near copy of such a case, in this corpus or any other of the runs.
    """
    if not runs:
        return set()
    others = {name for run in runs for name in run.corpora if name != corpus.name} & set(store.tasks())
    seen, sketches = set[tuple[str, str]](), list[tuple[tuple[str, str], bytes]]()
    for each in (corpus, *map(store.get, sorted(others))):
        for run in runs:
            met = run.record.trained_on | (run.record.validated_on if validated else {})
            seen |= {(each.name, case) for case in each.cases_with(met, same_ids=run.shares_ids_with(each))}
        by_id = store.sketches(each.name)
        sketches += [((each.name, entry.case), by_id.get(entry.id, b"")) for entry in each.entries]
    for run in runs:
        if brought := run.sketches():
            seen.add(key := ("", run.reference))
            sketches += [(key, each) for each in brought.trained_on + (brought.validated_on if validated else [])]
    groups = near_copies.linked(sketches)
    touched = {groups[key] for key in seen if key in groups}
    return {case for (name, case), group in groups.items() if name == corpus.name and group in touched}


def sketches_of(store: CorpusStore, run: Run) -> Sketches:
    """Return the sketches of the dialogues that a run met, as far as the workspace still holds them."""
    held = [(store.get(name), store.sketches(name)) for name in run.corpora if name in store.tasks()]

    def of(met: Mapping[str, str]) -> list[bytes]:
        found = []
        for corpus, by_id in held:
            cases = corpus.cases_with(met, same_ids=run.shares_ids_with(corpus))
            found += [by_id[entry.id] for entry in corpus.entries if entry.case in cases]
        return found

    return run.sketches() or Sketches(of(run.record.trained_on), of(run.record.validated_on))
