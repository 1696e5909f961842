"""The case to be argued, as the user gives it and may correct it, and then as it is prepared."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from dialcli import progress, speech
from dialcli.briefs.brief import Brief, Side
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.rehearsal.record import Filing, Issue, Matter
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace

if TYPE_CHECKING:
    from dialcli.agents.loading import Loader

_OTHER: dict[Side, Side] = {"petitioner": "respondent", "respondent": "petitioner"}
_TITLE_WORDS = 12
_POINTS_IN_CONTEXT = 5


@dataclass(frozen=True)
class Papers:
    """The papers hold what the user has given of a case: its question, facts, side and briefs."""

    title: str = ""
    question: str = ""
    facts: str = ""
    side: Side | None = None
    briefs: tuple[Brief, ...] = ()
    ours: frozenset[str] = frozenset()
    """The files of counsel's own side."""
    case: str = ""
    corpus: str = ""
    task: str = ""
    context: str = ""
    """Like the case's id, its corpus and the task, it is known only of a case from a corpus."""
    limit: str | None = None
    """That the agent must keep to, in a game that has one."""

    def with_case(self, workspace: Workspace, corpus: str | None, id: str) -> "Papers":
        """Return the papers filled in from a corpus's dialogue, with only what was known before it began."""
        found = workspace.corpora.get(corpus)
        [dialogue] = workspace.corpora.read(found, [found.find(id)])
        game = load_task(found.task, workspace).game
        public = game.public(dialogue.context) if game else dialogue.context
        facts = public.strip().rpartition("\n\n")[0] if dialogue.question else public
        title, question = dialogue.title or dialogue.id, self.question or dialogue.question
        known = replace(self, case=dialogue.case, corpus=found.name, task=found.task, context=dialogue.context)
        return replace(known, title=title, question=question, facts=facts)

    def with_briefs(self, paths: Sequence[Path], *, only_theirs: bool = False) -> "Papers":
        """Read the briefs, and return the papers with them in place of any others.

        Unless a side is known, counsel's is that of the first brief. With `only_theirs`, no brief is counsel's own.
        """
        from dialcli.briefs.reading import read_brief

        given = [Path(os.path.expanduser(path)) for path in paths]  # noqa: PTH111 (pathlib's raises on an unknown user)
        files = list({path.resolve(): path for path in reversed(given)}.values())[::-1]
        briefs = [read_brief(path) for path in progress.each("Reading the briefs", files)]
        if len({brief.file for brief in briefs}) < len(briefs):
            briefs = [replace(brief, file=str(path)) for brief, path in zip(briefs, files, strict=True)]
        others = (_OTHER[brief.side] for brief in briefs if brief.side)
        papers = replace(self, briefs=tuple(briefs)).with_side(self.side or briefs[0].side or next(others, None))
        papers = papers.with_ours(frozenset()) if only_theirs else papers
        title = next((brief.caption for brief in briefs if brief.caption), "")
        return replace(papers, title=self.title or title, question=self.question or papers.found_question)

    def with_side(self, side: Side | None) -> "Papers":
        """Return the papers for this side, with its briefs marked as counsel's own.

        One brief of unknown side is marked too: the first such, if it is the first of all or the side has no other.
        """
        ours = {brief.file for brief in self.briefs if side and brief.side == side}
        unknown = [brief.file for brief in (self.briefs[:1] if ours else self.briefs) if brief.side is None]
        return replace(self, side=side, ours=frozenset([*ours, *unknown[:1]]))

    def with_ours(self, files: frozenset[str]) -> "Papers":
        """Return the papers with these files as counsel's own. The side follows, where the briefs tell it."""
        sides = {brief.side if brief.file in files else _OTHER[brief.side] for brief in self.briefs if brief.side}
        return replace(self, ours=files, side=sides.pop() if len(sides) == 1 else self.side)

    @property
    def found_question(self) -> str:
        """Return the question presented in the briefs, as counsel's own side puts it if it does."""
        ours_first = sorted(self.briefs, key=lambda brief: brief.file not in self.ours)
        return next((brief.question for brief in ours_first if brief.question), "")

    @property
    def filings(self) -> tuple[Filing, ...]:
        """Return what a rehearsal stores of each brief: its file, its page count and whether it is counsel's."""
        return tuple(Filing(brief.file, brief.pages, brief.file in self.ours) for brief in self.briefs)


def prepare(papers: Papers, task: Task, loader: "Loader") -> Matter:
    """Turn the papers into a matter: find the issues in the briefs, and write the agent's context."""
    from dialcli.data.prompts import with_question
    from dialcli.rehearsal.moot.issues import find_issues

    question, issues = " ".join(papers.question.split()), tuple[Issue, ...]()
    if papers.briefs:
        sided = [(brief, brief.file in papers.ours) for brief in papers.briefs]
        issues = find_issues(sided, question, task.moot.signs, loader.embedder)
        if not issues:
            names = " or ".join(brief.file for brief in papers.briefs)
            raise DialError(f"There is no sentence of argument to quote in {names}. Give a brief written in prose.")
    stance = f"{task.roles['partner']} argues for the {papers.side}." if papers.side else ""
    facts = " ".join(filter(None, [stance, papers.facts or _gist(issues)]))
    aim = question or (issues[0].title if issues else "")
    if game := task.game:
        context = game.context(f"{papers.facts}\n\n{question}", papers.context, papers.limit)
    else:
        context = with_question(facts, aim) if aim else facts
    files = sorted(brief.file for brief in papers.briefs)
    docket = next((brief.docket for brief in papers.briefs if brief.docket), "")
    key = digest(docket or papers.case or speech.words(papers.title or question or facts), papers.side)
    begun = speech.opening(question, _TITLE_WORDS)
    if begun != question:
        begun += "…"
    title = papers.title or ", ".join(files) or begun or task.moot.labels.untitled
    return Matter(key, title, question, context, papers.side, papers.filings, issues, papers.facts)


def _gist(issues: Sequence[Issue]) -> str:
    """Each side's best points in turn, for an agent that reads only its context."""
    sides = []
    for stance, says in (("ours", "Counsel's brief says"), ("theirs", "The other side says")):
        best = (next((point for point in issue.points if point.stance == stance), None) for issue in issues)
        points = sorted(filter(None, best), key=lambda point: -point.worth)[:_POINTS_IN_CONTEXT]
        sides.append([f"{says} that {point.clause}." for point in points])
    return " ".join(sentence for pair in zip_longest(*sides) for sentence in pair if sentence)
