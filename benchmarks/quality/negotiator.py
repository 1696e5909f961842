"""For tuning a buyer: validation listings of other domains, and sellers drawn at random in place of those of `eval`.

python -m benchmarks.quality.negotiator WORKSPACE AGENT...
"""

import random
import sys
from pathlib import Path

from dialcli import progress
from dialcli.agents.kind import AgentOptions
from dialcli.agents.loading import Loader
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.report import Difference
from dialcli.methods.request import no_llm
from dialcli.tasks.bargain.evaluate import play, scored
from dialcli.tasks.bargain.rule_based import RuleSeller
from dialcli.workspace import Workspace

_LISTINGS = 200


def main(folder: str, *names: str) -> None:
    workspace = Workspace(Path(folder))
    cases = HeldOutCases.select(workspace, names, Selection(split="validation"), speaking=False)
    loader = Loader(workspace, cases.corpus.name, None)
    dialogues = [each for each in cases.dialogues(None) if each.domain not in cases.home][:_LISTINGS]
    played = {}
    with progress.quiet():
        for name in names:
            agent = loader.speaker(name, cases.task, AgentOptions(no_llm))
            played[name] = [
                play(name, agent, _seller(each.id), each, seller_opens=number % 2 == 1)
                for number, each in enumerate(dialogues)
            ]
    rows = [row for row in scored(played, set()) if not isinstance(row, Difference)]
    for name in names:
        print(name, *(f"{row.metric} {row.value:.3f}" for row in rows if row.agent == name), sep="  ")


def _seller(seed: str) -> RuleSeller:
    rng = random.Random(seed)
    return RuleSeller(rng.uniform(0, 0.8), rng.uniform(0.5, 0.95), rng.uniform(0.1, 0.7), rng.randint(1, 4), seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
