"""The bench memo as Markdown that the user can edit, and back again."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dialcli.briefs.sides import side_named
from dialcli.dialogue import Source
from dialcli.errors import DialError, unknown
from dialcli.rehearsal.moot.tags import KINDS
from dialcli.rehearsal.record import Issue, Matter, Point, Stance, Uncited

OWN_QUESTIONS = "Your own questions"
SAYS: dict[Stance, str] = {
    "theirs": "They say",
    "record": "They recount",
    "amicus": "An amicus says",
    "below": "The court below says",
    "authority": "Another court says",
    "exhibit": "The record says",
    "reported": "You report their view",
    "recounted": "You report the ruling",
    "granted": "You grant",
    "ours": "You say",
}
_STANCES = {label.lower(): stance for stance, label in SAYS.items()}
_HELP = (
    "<!-- Delete a point to strike it, and move it up to be asked it sooner. Correct who says it, or its kind in\n"
    "brackets. Any other line under an issue is asked as it stands. Give this file back with --memo. -->"
)
_RULES, _UNCITED, _ISSUE = "Each side's rule", "Cases that they lean on, and you do not cite", "Issue: "
_ANSWER, _NEAREST, _UNANSWERED = "Your answer", "Nearest in your brief", "Unanswered"
_FIELD = re.compile(r"(?i)(docket|side|question presented):\s*(.*)")
_QUOTATION = re.compile(
    r"(?P<label>[^:(“\"]+?)\s*(?:\((?P<kind>\w+)(?:,\s*(?P<case>[^:]*?))?\))?\s*:\s*[“\"](?P<text>.+)[”\"]"
    r"\s*(?:\[(?P<file>.+?)(?:;\s*(?P<where>(?:p\.|page|under|summary|facts|argument).*))?\])?"
)
_COUNTED = re.compile(r"(.+?)(?:, cited (\d{1,6}) times)?")
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+")
_BEST, _STEP = 2.4, 0.08


def as_markdown(matter: Matter) -> str:
    """Return the memo: each side's rule, the issues with their points and counsel's answers, and uncited cases."""
    fields = {"Docket": matter.docket, "Side": matter.side, "Question presented": matter.question}
    blocks = [f"# Bench memo: {matter.title}", _HELP, *(f"{name}: {its}" for name, its in fields.items() if its)]
    if rules := [_quotation(SAYS[rule.stance], rule) for rule in (matter.our_rule, matter.their_rule) if rule]:
        blocks += [f"## {_RULES}", *(f"- {rule}" for rule in rules)]
    for issue in matter.issues:
        blocks += [f"## {_ISSUE}{issue.title}", *("\n".join(_lines_of(point)) for point in issue.points)]
    if matter.uncited:
        blocks += [f"## {_UNCITED}", "\n".join(f"- {each.name}, cited {each.count} times" for each in matter.uncited)]
    return "\n\n".join(blocks) + "\n"


def label_of(point: Point) -> str:
    """Return who says a point, with its kind and its case, as in "They say (precedent, Pink)"."""
    return f"{SAYS[point.stance]} ({', '.join(filter(None, [point.kind, point.case]))})"


def answer_label(point: Point) -> str:
    """Return what to call the passage of counsel's brief that stands beside a point."""
    return _ANSWER if point.is_met else _NEAREST


def own_question(text: str) -> Point:
    """Return a question of the user's own as a point."""
    return Point(Source("", 0, None, text, ""), "asked", 0)


def from_markdown(text: str, name: str, known: Matter) -> Matter:
    """Return the matter as a memo describes it, or raise at a line that cannot be read.

    A point that is `known`, and whose words were not changed, keeps its worth and its exact sources.
    """
    every = [point for issue in known.issues for point in issue.points]
    every += filter(None, [known.our_rule, known.their_rule, *(point.answer for point in every)])
    by_text = {point.text: point for point in reversed(every)}
    matter, heading = replace(known, our_rule=None, their_rule=None, uncited=()), ""
    issues: dict[str, list[Point]] = {}
    for number, line in _items(text):
        try:
            if line.startswith("#"):
                words = line.lstrip("#").strip()
                if line.startswith("##") or not words.startswith("Bench memo"):
                    heading = words.removeprefix(_ISSUE).replace("\u2019", "'") if words != _RULES else words
                else:
                    matter = replace(matter, title=words.partition(":")[2].strip() or matter.title)
            elif not heading and (field := _FIELD.fullmatch(line)):
                matter = _with_field(matter, field[1].lower(), field[2])
            elif heading == _UNCITED and (case := _COUNTED.fullmatch(line)):
                matter = replace(matter, uncited=(*matter.uncited, Uncited(case[1], int(case[2] or 1))))
            elif heading == _RULES:
                rule = _point(line, by_text) or replace(own_question(line), stance="ours")
                matter = replace(matter, our_rule=rule) if rule.stance == "ours" else replace(matter, their_rule=rule)
            else:
                _add(issues.setdefault(heading or OWN_QUESTIONS, []), line, by_text)
        except DialError as error:
            raise DialError(f"{name}, line {number}: {error}") from error
    if not (count := sum(map(len, issues.values()))):
        raise DialError(f"{name} has no point to ask about. Write a memo with `dialcli memo`, and keep some of it.")
    kept = (Issue(title, _in_order(points), len(points) / count) for title, points in issues.items() if points)
    return replace(matter, issues=tuple(kept))


def _lines_of(point: Point) -> Iterator[str]:
    yield f"- {point.text}" if point.stance == "asked" else f"- {_quotation(label_of(point), point)}"
    if point.answer:
        yield f"  - {_quotation(answer_label(point), point.answer)}"
    elif point.unanswered:
        yield f"  - **{_UNANSWERED}**"


def _quotation(label: str, point: Point) -> str:
    where = " and ".join(dict.fromkeys(source.where for source in point.sources))
    cited = f" [{'; '.join(filter(None, [point.source.file, where]))}]" if point.sources else ""
    return f"{label}: “{point.text}”{cited}"


def _items(text: str) -> list[tuple[int, str]]:
    """Each line without its bullet. One that an editor has wrapped is joined again."""
    items, goes_on = list[tuple[int, str]](), False
    plain = re.sub(r"(?s)<!--.*?-->", lambda comment: "\n" * comment[0].count("\n"), "\n".join(text.splitlines()))
    for number, line in enumerate((" ".join(each.split()) for each in plain.splitlines()), start=1):
        if goes_on and line and not (_BULLET.match(line) or line.startswith("#") or _FIELD.match(line)):
            items[-1] = items[-1][0], f"{items[-1][1]} {line}"
        elif line:
            items.append((number, line[bullet.end() :] if (bullet := _BULLET.match(line)) else line))
        goes_on = (
            bool(line)
            and not line.startswith("#")
            and not line.endswith(("]", "**"))
            and not (line.endswith("?") and not _is_open(items[-1][1]))
        )
    return items


def _is_open(line: str) -> bool:
    return line.count("“") > line.count("”")


def _with_field(matter: Matter, name: str, value: str) -> Matter:
    if name != "side":
        return replace(matter, docket=value) if name == "docket" else replace(matter, question=value)
    if not (side := side_named(value)):
        raise DialError(f"'{value}' is no side. Write petitioner or respondent.")
    if matter.filings and matter.side not in (None, side):
        raise DialError(f"the memo is for the {side}, and your brief for the {matter.side}. Give your own brief first.")
    return replace(matter, side=side)


def _add(points: list[Point], line: str, known: dict[str, Point]) -> None:
    """An answer whose point was struck goes with it."""
    if line.strip("*_. ").lower() == _UNANSWERED.lower():
        if points and not points[-1].answer:
            points[-1] = replace(points[-1], unanswered=True)
    elif (label := line.partition(":")[0].lower()) in (_ANSWER.lower(), _NEAREST.lower()):
        said = line.partition(":")[2].strip()
        answer = _point(f"{SAYS['ours']}: {said}", known) or replace(own_question(said), stance="ours")
        if points and not (points[-1].answer or points[-1].unanswered):
            points[-1] = replace(points[-1], answer=answer, is_met=label == _ANSWER.lower())
    else:
        points.append(_point(line, known) or own_question(line))


def _point(line: str, known: dict[str, Point]) -> Point | None:
    if not (found := _QUOTATION.fullmatch(line)):
        if re.split("[(:]", line)[0].strip().lower() in _STANCES and ":" in line:
            raise DialError("a point is a quotation and then its [source]. Put any note between <!-- and -->.")
        return None
    if not (stance := _STANCES.get(found["label"].lower())):
        if found["kind"] or found["file"]:
            raise unknown("speaker", found["label"], SAYS.values())
        return None
    if not (kind := next((each for each in KINDS if each == (found["kind"] or "reason").lower()), None)):
        raise unknown("kind", found["kind"], KINDS)
    source = Source(found["file"] or "", 0, None, found["text"], found["where"] or "")
    point = known.get(found["text"]) or Point(source, stance, 0, case_is_shared=True)
    kind = point.kind if found["text"] in known and not found["kind"] else kind
    return replace(
        point, stance=stance, kind=kind, case=found["case"] or "", answer=None, is_met=False, unanswered=False
    )


def _in_order(points: list[Point]) -> tuple[Point, ...]:
    """The points keep their worths among them, and share them out by their places."""
    worths = sorted((point.worth or _BEST - _STEP * place for place, point in enumerate(points)), reverse=True)
    return tuple(replace(point, worth=worth) for point, worth in zip(points, worths, strict=True))
