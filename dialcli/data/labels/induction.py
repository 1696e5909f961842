"""Acts found by clustering what the agent asks, and grouped into the planner's tree (the Dual paper's appendix D)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from dialcli import progress, speech
from dialcli.backends.encoder import Encoder
from dialcli.data.decisions import Decision, episodes_of
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import as_toml, merged, own_tables
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry, spread

_MOST_DIALOGUES = 2000
_MOST_TURNS = 6000
_MOST_ACTS = 40
_BRANCHING = 3
_EXAMPLES = 12
_EXAMPLE_WORDS = range(3, 19)
_SAME_MEANING = 0.88
_NAMING_WORDS = 2
_NAMING_SHARE = 0.12
_SAID_ELSEWHERE = 0.8
_TURNS_HEARD = 10
# A name or a number would be carried into a conversation where it does not belong, as would "sir".
_PARTICULAR = re.compile(r"\d|--|(?<=[\w,.] )(?!I\b)[A-Z]|\b(?i:sir|ma'?am|miss|mister|he|she|his|her|him)\b")
_THROAT_CLEARING = re.compile(
    r"^(?:(?:and|so|now|or|okay|ok|well|alright|also|oh|um|uh|hm+|hey|hi|hello|yep|first|finally),? "
    r"|(?:that's |I'm |I am |I )?(?:good|great|wonderful|see|understand|sorry[\w ]*|thank you|thanks), )+",
    re.IGNORECASE,
)
_EMPTY_WORDS = ENGLISH_STOP_WORDS - {"back", "fire", "bill", "system"} | {
    *("did", "does", "tell", "know", "like", "just", "okay", "having", "doing", "going", "sir", "ma'am", "miss"),
    *("right", "think", "say", "said", "got", "kind", "really", "yes", "let's", "what's", "you're", "you've"),
}


def with_found_acts(
    workspace: Workspace, corpus: Corpus, task: InquiryTask, entries: Sequence[CorpusEntry], device: str | None
) -> Corpus:
    """Find acts in these dialogues, and give the corpus a task that has them."""
    workspace.require_writable()
    dialogues = list(workspace.corpora.read(corpus, spread(entries, _MOST_DIALOGUES)))
    acts = induce(dialogues, task, Embedder(Encoder(device_flag=device), workspace.embeddings(corpus.sources)))
    tables = merged(own_tables(task.name, workspace), {"repertoire": {"acts": acts}})
    reference = workspace.task_files.put(corpus.name, as_toml(tables))
    if reference != corpus.task:
        workspace.corpora.set_task(corpus.name, reference, given=task.name)
        progress.note(
            f"Found {len(acts)} acts in {corpus.name}: {', '.join(acts)}.\n"
            f"To see or edit them: dialcli corpora task {corpus.name} > task.toml"
        )
    return replace(corpus, task=reference)


def induce(dialogues: Sequence[Dialogue], task: InquiryTask, embedder: Embedder) -> dict[str, dict[str, Any]]:
    """Cluster the agent's questions into acts, and return them by name as the tables of a task file."""
    moves = [each for episode in episodes_of(dialogues, task) for each in episode]
    moves = moves[:: len(moves) // _MOST_TURNS + 1]
    texts, cases = [_tidy(task.thrust(each.text)) for each in moves], np.array([each.dialogue.case for each in moves])
    vectors = embedder.embed(texts).of(texts)
    if (distinct := len(np.unique(vectors, axis=0))) < 2:
        raise DialError(
            "The agent asks only one question in the training split, so it has no acts to plan. Ingest more."
        )
    count = min(distinct, _MOST_ACTS, max(2, round(0.7 * len(texts) ** 0.5)))
    clusters = KMeans(count, n_init=3, random_state=0).fit_predict(vectors)
    rows = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    centres = np.array([vectors[its].mean(axis=0) for its in rows])
    tree = linkage(centres / np.linalg.norm(centres, axis=1, keepdims=True), "ward")
    top, middle = (fcluster(tree, max(1, round(len(rows) / _BRANCHING**up)), "maxclust") for up in (2, 1))
    words = [set(filter(_is_telling, speech.words(text))) for text in texts]
    reserved = {*task.repertoire.appraisals, *task.repertoire.no_acts}
    names = _names([[words[row] for row in its] for its in rows], reserved)
    above = [_names_of_groups(level, rows, words) for level in (top, middle)]
    leaning = np.array([bool(its & _heard(each)) for its, each in zip(words, moves, strict=True)])
    acts = {}
    for at in np.lexsort((middle, top)):
        examples = _examples([texts[row] for row in rows[at]], vectors[rows[at]], cases[rows[at]], leaning[rows[at]])
        acts[names[at]] = {
            "under": [level[at] for level in above],
            "does": f"asks about {names[at].replace('_', ' and ')}, as in: {examples[0]}",
            "examples": examples,
        }
    return acts


def _is_telling(word: str) -> bool:
    return word not in _EMPTY_WORDS and len(word) > 2 and word.isalpha()


def _heard(move: Decision) -> set[str]:
    return {
        word for turn in move.state.history[-_TURNS_HEARD:] if turn.role != "agent" for word in speech.words(turn.text)
    }


def _names_of_groups(groups: np.ndarray, rows: Sequence[np.ndarray], words: Sequence[set[str]]) -> list[str]:
    """For each cluster, the name of its group."""
    members = {
        group: [words[row] for at in np.flatnonzero(groups == group).tolist() for row in rows[at]]
        for group in np.unique(groups)
    }
    names = dict(zip(members, _names(list(members.values()), set()), strict=True))
    return [names[group] for group in groups]


def _names(clusters: Sequence[Sequence[set[str]]], taken: set[str]) -> list[str]:
    """By the words that are common in a cluster and rare outside it."""
    everywhere, names = Counter(word for turns in clusters for turn in turns for word in turn), list[str]()
    for turns in clusters:
        here = Counter(word for turn in turns for word in sorted(turn))
        common = [word for word, count in here.items() if count >= _NAMING_SHARE * len(turns)]
        ranked = sorted(
            common or dict(here.most_common(1)), key=lambda word: (-(here[word] ** 2) / everywhere[word], word)
        )
        # One form of each word.
        best = list({word[:4]: word for word in reversed(ranked)}.values())
        stem = "_".join(sorted(best, key=ranked.index)[:_NAMING_WORDS]) or "question"
        options = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(clusters) + 2))
        names.append(next(name for name in options if name not in taken and name not in names))
    return names


def _tidy(text: str) -> str:
    bare = _THROAT_CLEARING.sub("", text) or text
    return bare[:1].upper() + bare[1:]


def _examples(texts: Sequence[str], vectors: np.ndarray, cases: np.ndarray, leaning: np.ndarray) -> list[str]:
    """The most usual turns first, no two alike. Where it can, it takes only what was asked of several people.

    A turn is `leaning` if it takes up a word of the partner's, as "What kind of cancer?" does.
    """
    likeness = vectors @ vectors.T
    usual = np.sort(likeness, axis=1)[:, -max(2, len(texts) // 8) :].mean(axis=1)
    ranked = np.argsort(-usual - likeness.mean(axis=1), kind="stable").tolist()
    plain = [row for row in ranked if len(texts[row].split()) in _EXAMPLE_WORDS and not _PARTICULAR.search(texts[row])]
    general = [row for row in plain if (likeness[row, cases != cases[row]] > _SAID_ELSEWHERE).any()]
    free = [row for row in general if leaning[likeness[row] > _SAID_ELSEWHERE].mean() < 0.5]
    chosen: list[int] = []
    for row in free or general or plain or ranked[:1]:
        if len(chosen) < _EXAMPLES and (likeness[row, chosen] < _SAME_MEANING).all():
            chosen.append(row)
    return [texts[row] for row in chosen]
