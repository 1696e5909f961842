"""How near `dialcli questions` comes to the topics of the real argument, which it has not seen.

python -m benchmarks.quality.brief_questions WORKSPACE CASE_ID OURS THEIRS [LLM [SEEDS]]
"""

import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import stats

from dialcli.backends import catalog
from dialcli.data.features.segmentation import topics
from dialcli.data.prompts import with_question
from dialcli.dialogue import State
from dialcli.rehearsal.case import Papers
from dialcli.rehearsal.moot.questions import ask
from dialcli.rehearsal.record import Rules
from dialcli.rehearsal.resources import Resources
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace

_QUESTIONS = 20


def main(folder: str, case: str, ours: str, theirs: str, llm: str = "smollm2-360m", seeds: str = "5") -> None:
    corpora = Workspace(Path(folder)).corpora
    [real] = corpora.read(corpora.get("oyez"), [corpora.get("oyez").find(case)])
    papers, nearness = Papers().with_briefs([Path(ours), Path(theirs)]), defaultdict(list)
    # The agents get an empty workspace, so that they cannot reach the transcript.
    with tempfile.TemporaryDirectory() as empty:
        resources = Resources(Workspace(Path(empty)), catalog.find(llm))
        embedder = resources.loader.embedder
        subjects = np.array([topic.vector for topic in topics(real, InquiryTask.of(load_task("court")), embedder)])
        for seed in range(int(seeds)):
            for name, texts in _lists(resources, papers, seed):
                nearness[name].append((embedder.embed(texts).of(texts) @ subjects.T).max(axis=0))
    print(f"{real.id}: {len(subjects)} topics, {seeds} seeds. Intervals are over topics.")
    for name, runs in nearness.items():
        lead = np.mean(nearness["bench"], axis=0) - np.mean(runs, axis=0)
        low, high = stats.ttest_1samp(lead, 0).confidence_interval() if name != "bench" else (0, 0)
        by_seed = np.mean(runs, axis=1)
        spread = f"{by_seed.mean():.3f} ({by_seed.min():.3f} to {by_seed.max():.3f} by seed)"
        print(f"{name}: {spread}; bench leads by {lead.mean():+.3f} [{low:+.3f}, {high:+.3f}]")


def _lists(resources: Resources, papers: Papers, seed: int) -> Iterator[tuple[str, list[str]]]:
    task, rules = (
        InquiryTask.of(load_task("court")),
        Rules("court", "bench", resources.model.name, seed, "normal", 1, 0, False),
    )
    setup, plain = (resources.prepare(papers, replace(rules, agent=agent)) for agent in ("bench", "vanilla"))
    asked, vanilla = (
        list(islice(ask(setup, task, resources.host(setup).agent), _QUESTIONS)),
        resources.host(plain).agent,
    )
    yield "bench", [each.text for each in asked]
    yield "vanilla", [each.text for each in islice(ask(plain, task, vanilla), _QUESTIONS)]
    contexts = [with_question(each.sources[0].quote, setup.matter.question) for each in asked]
    yield "vanilla, shown each of bench's quotations", [vanilla.respond(State(each, ())).text for each in contexts]
    sentences = [each.text for brief in papers.briefs for section in brief.sections for each in section.sentences]
    yield "random sentences of the briefs", random.Random(seed).sample(sentences, _QUESTIONS)


if __name__ == "__main__":
    main(*sys.argv[1:])
