"""Why a turn was said, in words."""

from collections.abc import Iterator

from dialcli.rehearsal.record import Entry
from dialcli.rehearsal.session import Rehearsal

_HEARD = {"evasive": "an evasive answer", "off_topic": "another subject", "contradiction": "a contradiction"}


def reasons(rehearsal: Rehearsal, turn: Entry) -> Iterator[tuple[str, str, str]]:
    """Rows of a heading, a fact and its detail."""
    if (move := turn.move) is None:
        return
    known = rehearsal.task.repertoire
    if move.heard:
        yield "Heard", _HEARD[move.heard], ""
    if move.appraisal:
        yield "Appraisal", move.appraisal, known.appraisals[move.appraisal]
    if move.act:
        yield "Act", move.act.replace("_", " "), known.acts[move.act].does if move.act in known.acts else ""
    for number in turn.issues:
        yield "Issue", rehearsal.matter.issues[number].title, ""
    for source in move.sources:
        yield "Source", source.citation, source.quote
    if move.focus and not move.sources:
        yield "Bore in mind", "", move.focus
    totals = {text: score + move.variety.get(text, 0) for text, score in move.scores.items()}
    for text in sorted(totals, key=totals.__getitem__, reverse=True):
        freshness = f", freshness {move.variety[text]:+.1f}" if move.variety else ""
        yield "Candidates", f"fit {move.scores[text]:+.1f}{freshness}", text
    for text, fault in move.rejected.items():
        yield "Dropped", fault, text
    if move.q_values:
        yield (
            "Acts weighed",
            "the planner's Q-values",
            ", ".join(f"{node.rpartition('/')[2]} {q:+.2f}" for node, q in move.q_values.items()),
        )
