"""A ranker from its name."""

from dialcli import progress
from dialcli.agents.baselines import RandomRanker, SimilarityRanker
from dialcli.backends.encoder import Encoder
from dialcli.dialogue import Ranker
from dialcli.errors import unknown
from dialcli.experience.embeddings import Embedder
from dialcli.experience.lexicon import Lexicon
from dialcli.methods import BASELINES
from dialcli.tasks import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run


def find_run(workspace: Workspace, name: str) -> Run | None:
    """The run of that name, or None for a baseline."""
    if name in BASELINES:
        return None
    if (runs := workspace.runs.names()) and name.partition("@")[0] not in runs:
        raise unknown("run or baseline", name, [*runs, *BASELINES])
    return workspace.runs.get(name)


def load_ranker(
    workspace: Workspace, name: str, *, corpus: str | None, device: str | None, cache_embeddings: bool
) -> Ranker:
    store = workspace.embeddings if cache_embeddings else None
    if run := find_run(workspace, name):
        from dialcli.methods.saved import load_model

        return load_model(run, store, device)
    if name == "random":
        return RandomRanker()
    source = workspace.corpora.get(corpus)
    dialogues = progress.each("Counting words", source.select("train"))
    lexicon = Lexicon.fit(workspace.corpora.read(source, dialogues))
    return SimilarityRanker(load_task(source.task), lexicon, Embedder(Encoder(device_flag=device), store))
