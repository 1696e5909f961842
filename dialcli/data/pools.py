"""The held-out task: find the turn that really came next among others."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dialcli import speech
from dialcli.data.decisions import Decision
from dialcli.data.window import TURNS_A_SIDE
from dialcli.dialogue import Choice
from dialcli.files import digest

DISTRACTORS = 4
_SHORT_TURN_WORDS = 5


@dataclass(frozen=True)
class Pool:
    """A pool holds the real turn among other candidates."""

    decision: Decision
    candidates: tuple[str, ...]
    """Shuffled, so that a tie favours no one."""

    @property
    def answer(self) -> int:
        """Return the position of the real turn among the candidates."""
        return self.candidates.index(self.decision.text)

    @property
    def choice(self) -> Choice:
        """Return the pool as a ranker sees it, with no sign of which turn is real."""
        return Choice(self.decision.state, self.candidates)


def argument_pools(episode: Sequence[Decision], *, uninterrupted: bool = False, seed: int = 0) -> Iterator[Pool]:
    """Yield a pool for each turn of more than five words, with four others from the same dialogue.

    Those lie more than three of the agent's turns away. With `uninterrupted`, interrupted turns take no part.
    """
    eligible = {
        place: decision
        for place, decision in enumerate(episode)
        if len(speech.fluent(decision.text).split()) > _SHORT_TURN_WORDS
        and not (uninterrupted and decision.interrupted)
    }
    for place, decision in eligible.items():
        far = distant_turns(eligible, place)
        if decision.turn and len(far) >= DISTRACTORS:
            rng = random.Random(digest(decision.key, seed))
            yield shuffled(decision, rng.sample(far, DISTRACTORS), rng)


def borrowing_pools(episodes: Sequence[Sequence[Decision]]) -> Iterator[Pool]:
    """Yield a pool for each turn after the first: distant turns of its dialogue, filled up from other cases."""
    sampler = NegativeSampler(episodes)
    for episode in episodes:
        for place, decision in ((place, each) for place, each in enumerate(episode) if each.turn):
            rng = random.Random(digest(decision.key))
            if len(others := sampler.others(episode, place, DISTRACTORS, rng)) == DISTRACTORS:
                yield shuffled(decision, others, rng)


class NegativeSampler:
    """The sampler draws negatives for a short dialogue from other cases, of its own domain as far as those go."""

    def __init__(self, episodes: Sequence[Sequence[Decision]]) -> None:
        self._all = [each for episode in episodes for each in episode]
        self._by_domain: defaultdict[str, list[Decision]] = defaultdict(list)
        for each in self._all:
            self._by_domain[each.dialogue.domain].append(each)

    def others(self, episode: Sequence[Decision], place: int, count: int, rng: random.Random) -> list[str]:
        """Return up to `count` different negatives for the turn at `place`, its episode's distant turns first."""
        far, dialogue = distant_turns(dict(enumerate(episode)), place), episode[place].dialogue
        found, own = rng.sample(far, min(count, len(far))), {each.text for each in episode}
        for offered in (self._by_domain[dialogue.domain], self._all):
            drawn = rng.sample(offered, min(len(offered), 3 * count))
            found += [each.text for each in drawn if each.dialogue.case != dialogue.case and each.text not in own]
        return list(dict.fromkeys(found))[:count]


def generated_pools(episode: Sequence[Decision], generated: Mapping[tuple[str, int], list[str]]) -> Iterator[Pool]:
    """Yield the paper's pools: the real turn among a language model's candidates, wherever there are any."""
    for decision in episode:
        if others := generated.get(decision.key):
            yield shuffled(decision, others, random.Random(digest(decision.key)))


def distant_turns(by_place: Mapping[int, Decision], place: int) -> list[str]:
    """Return the different texts that lie beyond the window around `place`, before or after."""
    far = dict.fromkeys(other.text for at, other in by_place.items() if abs(at - place) > TURNS_A_SIDE)
    far.pop(by_place[place].text, None)
    return list(far)


def shuffled(decision: Decision, others: Sequence[str], rng: random.Random) -> Pool:
    """Return a pool of the real turn and `others`, in random order."""
    candidates = [decision.text, *others]
    rng.shuffle(candidates)
    return Pool(decision, tuple(candidates))
