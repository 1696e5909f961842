"""The task's reward for each logged turn, whatever the task."""

from collections.abc import Sequence
from itertools import groupby

from dialcli.dialogue import Dialogue
from dialcli.experience.decisions import Decision, episodes_of
from dialcli.experience.labelling import labelled_exchanges
from dialcli.experience.reply_rewards import reward_terms, weights_of
from dialcli.experience.utterance_metrics import Meter
from dialcli.games import match_of
from dialcli.methods.dyme import Dyme
from dialcli.methods.method import Job
from dialcli.partners.user import real_replies

Rewarded = tuple[Decision, float]


def rewarded_episodes(job: Job, turns: Sequence[Decision]) -> list[list[Rewarded]]:
    """Of the dialogues that these turns stand in. A turn that earns nothing, not even zero, is left out."""
    dialogues = list({each.dialogue.id: each.dialogue for each in turns}.values())
    rewards = _by_dyme if job.task.dimensions else _by_outcome if match_of(job.task) else _by_reply
    return [list(episode) for _, episode in groupby(rewards(job, dialogues), lambda pair: pair[0].dialogue.id)]


def _by_reply(job: Job, dialogues: Sequence[Dialogue]) -> list[Rewarded]:
    """The Dual agent's."""
    found = labelled_exchanges(job.workspace, job.corpus.name, dialogues, job.task, whole=True, device=job.device_flag)
    if not found:
        return []
    rewards = reward_terms(found, job.task, job.embedder).reward(weights_of(job.task), standardise=True).tolist()
    return [(Decision(each.dialogue, each.last_act), reward) for each, reward in zip(found, rewards, strict=True)]


def _by_outcome(job: Job, dialogues: Sequence[Dialogue]) -> list[Rewarded]:
    match, episodes = match_of(job.task), episodes_of(dialogues, job.task)
    assert match
    earned = zip(episodes, match.rewards(episodes), strict=True)
    return [pair for episode, rewards in earned for pair in zip(episode, rewards.tolist(), strict=True)]


def _by_dyme(job: Job, dialogues: Sequence[Dialogue]) -> list[Rewarded]:
    if not (real := real_replies(dialogues)):
        return []
    meter = Meter.shipped(job.task, job.embedder)
    dyme = Dyme.fit(job.dialogues, meter, job.seed, job.device, job.checkpoints / "dyme.safetensors")
    rewards = dyme.rewards([each.state for each in real], [each.text for each in real])["default"]
    return list(zip(real, rewards.tolist(), strict=True))
