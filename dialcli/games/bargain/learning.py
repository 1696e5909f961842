"""Bargainings as transitions, and as pools to be tested on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dialcli import progress
from dialcli.dialogue import Choice, Dialogue
from dialcli.experience.decisions import Decision, decisions, episodes_of
from dialcli.experience.embeddings import Embedder
from dialcli.experience.features import Features, inputs_of, joined, vectors_for
from dialcli.experience.pools import DISTRACTORS, Pool, shuffled
from dialcli.experience.scenes import scenes
from dialcli.experience.transitions import ExperienceConfig, Transitions, chained
from dialcli.files import digest
from dialcli.games.bargain.features import PriceFeatures
from dialcli.games.bargain.ledger import ledger_of
from dialcli.games.bargain.options import BuyerOptions, legal_steps
from dialcli.games.bargain.phrasebook import Phrasebook, refitted
from dialcli.games.bargain.rewards import logged_utility, rewards
from dialcli.games.game import Generated
from dialcli.tasks import Task
from dialcli.tasks.bargain.listing import listing_of

_SAME_PRICE = 0.02
"""Of the list price."""
_GOOD_UTILITY = 0.5
_DRAWS_A_TURN = 10


@dataclass(frozen=True)
class Bargaining:
    task: Task
    enough_dialogues = 400

    def fit_features(self, dialogues: Sequence[Dialogue]) -> Features:
        return PriceFeatures()

    def load_features(self, arrays: dict[str, np.ndarray]) -> Features:
        return PriceFeatures()

    def transitions(
        self,
        dialogues: Sequence[Dialogue],
        generated: Generated,
        features: Features,
        embedder: Embedder,
        config: ExperienceConfig,
        seed: int,
    ) -> Transitions:
        """Each turn among other buyers', which teaches wording; with `contrasts`, also among the legal moves."""
        episodes, chance = episodes_of(dialogues, self.task), random.Random(seed)
        logged = [decision for episode in episodes for decision in episode]
        options = BuyerOptions(Phrasebook.gather(dialogues, embedder))
        earnings, choices = [], list[Choice]()
        earned = rewards(episodes, self.task, missing_as_zero=config.missing_terms_as_zero)
        for episode, its in zip(progress.each("Building transitions", episodes), earned, strict=True):
            for each in episode:
                others = [*_from_elsewhere(each, logged, config.retrieved, chance), *generated.get(each.key, [])]
                choices.append(Choice(each.state, tuple(dict.fromkeys([each.text, *others]))))
            if config.contrasts:
                choices += [_among_moves(each, options, chance) for each in episode]
            earnings += [its] * (2 if config.contrasts else 1)
        prepared = list(scenes(choices, self.task))
        vectors = vectors_for(prepared, features, embedder)
        return chained(
            joined(inputs_of(scene, features, vectors) for scene in prepared),
            np.concatenate(earnings),
            list(map(len, earnings)),
            config,
        )

    def pools(self, dialogues: Sequence[Dialogue]) -> dict[str, list[Pool]]:
        """A bargaining is too short to lend its own turns, so the others come from other listings."""
        logged, pools = [each for dialogue in dialogues for each in decisions(dialogue, self.task)], []
        for each in (each for each in logged if each.turn):
            chance = random.Random(digest(each.key))
            if len(others := _from_elsewhere(each, logged, DISTRACTORS, chance)) == DISTRACTORS:
                pools.append(shuffled(each, others, chance))
        return {"hit_at_1": pools}

    def is_reference(self, dialogue: Dialogue) -> bool:
        return logged_utility(dialogue) >= _GOOD_UTILITY


def _from_elsewhere(decision: Decision, logged: Sequence[Decision], count: int, chance: random.Random) -> list[str]:
    def drawn() -> Iterator[str]:
        for other in chance.choices(logged, k=_DRAWS_A_TURN * count):
            if other.dialogue.case != decision.dialogue.case:
                yield refitted(other.text, listing_of(other.dialogue.context), listing_of(decision.dialogue.context))

    found: dict[str, None] = {}
    for text in drawn():
        found |= {text: None} if text != decision.text else {}
        if len(found) == count:
            break
    return list(found)


def _among_moves(decision: Decision, options: BuyerOptions, chance: random.Random) -> Choice:
    """The logged move is put in the phrasebook's words too, or its style would give it away."""
    ledger = ledger_of(decision.state)
    real, near = ledger.read("agent", decision.text), _SAME_PRICE * ledger.listing.price
    others = [
        step
        for step in legal_steps(ledger)
        if step.act != real.act or abs((step.price or 0) - (real.price or 0)) > near
    ]
    worded = options.worded(decision.state, ledger, [real, *others], chance)
    return Choice(decision.state, tuple(dict.fromkeys([worded.get(real, decision.text), *worded.values()])))
