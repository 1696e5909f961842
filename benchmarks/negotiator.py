"""For tuning a buyer: validation listings of other domains, and sellers drawn at random in place of those of `eval`.

python -m benchmarks.negotiator WORKSPACE AGENT...
"""

import random
import sys
from pathlib import Path

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.matches import play, scored
from dialcli.evaluation.report import Difference
from dialcli.games import match_of
from dialcli.games.bargain.players import RuleSeller
from dialcli.workspace import Workspace

_LISTINGS = 200


def main(folder: str, *names: str) -> None:
    workspace = Workspace(Path(folder))
    cases = HeldOutCases.select(workspace, names, Selection(split="validation"), speaking=False)
    loader, match = Loader(workspace, cases.corpus.name, None), match_of(cases.task)
    assert match
    dialogues = [each for each in cases.dialogues(None) if each.domain not in cases.home][:_LISTINGS]
    played = {}
    with progress.quiet():
        for name in names:
            agent = loader.player(name, cases.task)
            played[name] = [
                play(match, name, agent, _seller(each.id), each, partner_opens=number % 2 == 1)
                for number, each in enumerate(dialogues)
            ]
    rows = [row for row in scored(match, played, set()) if not isinstance(row, Difference)]
    for name in names:
        print(name, *(f"{row.metric} {row.value:.3f}" for row in rows if row.agent == name), sep="  ")


def _seller(seed: str) -> RuleSeller:
    chance = random.Random(seed)
    return RuleSeller(
        chance.uniform(0, 0.8), chance.uniform(0.5, 0.95), chance.uniform(0.1, 0.7), chance.randint(1, 4), seed
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
