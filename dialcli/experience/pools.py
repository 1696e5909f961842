"""The held-out task: find the turn that really came next among others."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dialcli import speech
from dialcli.dialogue import Choice
from dialcli.experience.decisions import Decision
from dialcli.experience.window import TURNS_A_SIDE
from dialcli.files import digest

DISTRACTORS = 4
_SHORT_TURN_WORDS = 5


@dataclass(frozen=True)
class Pool:
    decision: Decision
    candidates: tuple[str, ...]
    """Shuffled, so that a tie favours no one."""

    @property
    def answer(self) -> int:
        return self.candidates.index(self.decision.text)

    @property
    def choice(self) -> Choice:
        return Choice(self.decision.state, self.candidates)


def argument_pools(episode: Sequence[Decision], *, uninterrupted: bool = False, seed: int = 0) -> Iterator[Pool]:
    """Each turn of more than five words, with four others from more than three of the agent's turns away."""
    eligible = {
        place: decision
        for place, decision in enumerate(episode)
        if len(speech.fluent(decision.text).split()) > _SHORT_TURN_WORDS
        and not (uninterrupted and decision.interrupted)
    }
    for place, decision in eligible.items():
        far = distant_turns(eligible, place)
        if decision.turn and len(far) >= DISTRACTORS:
            chance = random.Random(digest(decision.key, seed))
            yield shuffled(decision, chance.sample(far, DISTRACTORS), chance)


def borrowing_pools(episodes: Sequence[Sequence[Decision]]) -> Iterator[Pool]:
    """Each turn after the first, with distant turns of its own dialogue, and for the rest those of others."""
    lender = Lender(episodes)
    for episode in episodes:
        for place, decision in ((place, each) for place, each in enumerate(episode) if each.turn):
            chance = random.Random(digest(decision.key))
            if len(others := lender.others(episode, place, DISTRACTORS, chance)) == DISTRACTORS:
                yield shuffled(decision, others, chance)


class Lender:
    """Lends a short dialogue the turns of other cases: of its own domain, as far as those go."""

    def __init__(self, episodes: Sequence[Sequence[Decision]]) -> None:
        self._all = [each for episode in episodes for each in episode]
        self._by_domain: defaultdict[str, list[Decision]] = defaultdict(list)
        for each in self._all:
            self._by_domain[each.dialogue.domain].append(each)

    def others(self, episode: Sequence[Decision], place: int, count: int, chance: random.Random) -> list[str]:
        far, dialogue = distant_turns(dict(enumerate(episode)), place), episode[place].dialogue
        found, own = chance.sample(far, min(count, len(far))), {each.text for each in episode}
        for offered in (self._by_domain[dialogue.domain], self._all):
            drawn = chance.sample(offered, min(len(offered), 3 * count))
            found += [each.text for each in drawn if each.dialogue.case != dialogue.case and each.text not in own]
        return list(dict.fromkeys(found))[:count]


def generated_pools(episode: Sequence[Decision], generated: Mapping[tuple[str, int], list[str]]) -> Iterator[Pool]:
    """The paper's pools: the real turn among a language model's."""
    for decision in episode:
        if others := generated.get(decision.key):
            yield shuffled(decision, others, random.Random(digest(decision.key)))


def distant_turns(by_place: Mapping[int, Decision], place: int) -> list[str]:
    """The different texts that lie beyond the window, before or after."""
    far = dict.fromkeys(other.text for at, other in by_place.items() if abs(at - place) > TURNS_A_SIDE)
    far.pop(by_place[place].text, None)
    return list(far)


def shuffled(decision: Decision, others: Sequence[str], chance: random.Random) -> Pool:
    candidates = [decision.text, *others]
    chance.shuffle(candidates)
    return Pool(decision, tuple(candidates))
