"""Turns that put a quotation to counsel."""

import random
import re
from collections.abc import Sequence
from string import Formatter

from dialcli.dialogue import Cue
from dialcli.rehearsal.moot.claims import as_sentence, is_rule
from dialcli.rehearsal.record import Point
from dialcli.taskspec.inquiry import InquiryTask

_LATELY = 10
_CLAUSE_WORDS = 28
# Within a question, a second clause or a dash is hard to follow by ear.
_INVOLVED = re.compile(
    r"—|--|^(?:if|when|because|although|while|even|whatever|where|as|given|to|in|by|for|under|petitioner|respondent|appell\w+)s?\b",
    re.I,
)


def cue_for(
    point: Point, frames: str, task: InquiryTask, said: Sequence[str], rng: random.Random, improvise: bool
) -> Cue:
    """Return a cue with ready-made turns for each act, which put the point to counsel in the named frames.

    Wordings that were `said` before are left out, while any other remains. With `improvise`, the cue also carries
    a lead for the language model to go on from.
    """
    known, quote = task.moot.frames[frames], point.source.quote
    fits = len(point.clause.split()) <= _CLAUSE_WORDS and not _INVOLVED.search(point.clause)
    laws = [law for law in task.cited(quote) if " v. " not in law]
    slots = {
        "quote": _quoted(as_sentence(quote)),
        "clause": _quoted(point.clause) if fits else "",
        "term": _quoted(point.term) if point.term else "",
        "authority": _with_article(laws[0]) if laws else "",
    }
    lead = rng.choice(_fresh(known.leads, said[-2:]) or known.leads).format_map(slots)
    general = known.of_rules if is_rule(quote, task.moot.signs) else {}
    usable = {
        act: [form for form in (*known.acts.get(act, ()), *general.get(act, ())) if all(map(slots.get, _slots(form)))]
        for act in known.acts | general
    }
    unheard = ({act: _fresh(forms, heard) for act, forms in usable.items()} for heard in (said, said[-_LATELY:], ()))
    fresh = next(each for each in unheard if any(each.values()))

    def whole(form: str) -> str:
        return form.format_map(slots) if {"quote", "clause"} & _slots(form) else f"{lead} {form.format_map(slots)}"

    return Cue(
        ready={act: tuple(map(whole, forms)) for act, forms in fresh.items() if forms},
        lead=lead if improvise else "",
        quotation=as_sentence(quote),
        sources=(point.source,) if point.source.file else (),
    )


def _slots(form: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(form) if name}


def _fresh(forms: Sequence[str], said: Sequence[str]) -> list[str]:
    marks = {form: max((words for words, *_ in Formatter().parse(form)), key=len) for form in forms}
    return [form for form in forms if not any(marks[form] in text for text in said)]


def _quoted(text: str) -> str:
    return "“{}”".format(text.translate(str.maketrans('“”"', "\u2018\u2019'")))


def _with_article(law: str) -> str:
    return law if re.search(r"\d|\b[IVX]+$", law) else f"the {law.removeprefix('The ')}"
