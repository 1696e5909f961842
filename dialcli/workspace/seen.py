"""The cases of a corpus that runs have met."""

from collections.abc import Sequence

from dialcli.workspace import near_copies
from dialcli.workspace.corpora import CorpusStore
from dialcli.workspace.entries import Corpus
from dialcli.workspace.runs import Run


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
            # A corpus that was removed and made again under its name may count its dialogues anew.
            own = each.name in run.corpora and each.created <= run.record.created
            seen |= {(each.name, case) for case in each.cases_with(met, same_ids=own)}
        by_id = store.sketches(each.name)
        sketches += [((each.name, entry.case), by_id.get(entry.id, b"")) for entry in each.entries]
    groups = near_copies.linked(sketches)
    touched = {groups[key] for key in seen}
    return {case for (name, case), group in groups.items() if name == corpus.name and group in touched}
