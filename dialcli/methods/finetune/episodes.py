"""Logged turns with their rewards, by dialogue."""

from collections.abc import Sequence
from itertools import groupby

from dialcli.data.decisions import Decision
from dialcli.data.env import Rewarded, env_of
from dialcli.methods.base import Job


def rewarded_episodes(job: Job, turns: Sequence[Decision]) -> list[list[Rewarded]]:
    """Return the rewarded turns of each dialogue that these turns stand in. A turn with no reward is left out."""
    dialogues = list({each.dialogue.id: each.dialogue for each in turns}.values())
    rewarded = env_of(job.task).turn_rewards(dialogues, job)
    return [list(episode) for _, episode in groupby(rewarded, lambda pair: pair[0].dialogue.id)]
