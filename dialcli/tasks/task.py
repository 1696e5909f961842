"""A task's tables, and how it reads a turn."""

import re
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property, lru_cache
from typing import Annotated, Any

import msgspec

from dialcli import speech
from dialcli.dialogue import Label, Turn
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.tasks.conduct import Baselines, Guards, Judging, Partner, Pressing, Prompt, Tracking
from dialcli.tasks.moot import Judge, Moot
from dialcli.tasks.repertoire import Repertoire
from dialcli.tasks.steering import Care, Dimensions, FollowUps, Prompts

RANKER_TERMS = ("decision", "law", "object", "polarity", "next_object")
PLANNER_TERMS = ("relevance", "novelty", "succinctness", "answer")
_WHOLE_QUESTION = 4
"""Words. A shorter one, such as "Right?", leans on its neighbour."""
Words = Annotated[int, msgspec.Meta(ge=0)]


class Actions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fewest words, procedure aside, that make a turn an action."""

    statement: Words
    question: Words
    cut_off: Words
    procedure: tuple[str, ...] = ()
    backchannel: str = "(?!)"
    requests: str = "(?!)"
    """A sentence that begins so counts as a question."""


class Task(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    name: str
    extends: str
    """The shipped task that it is, or starts from."""
    roles: dict[str, str]
    actions: Actions
    prompt: Prompt
    partner: Partner
    judging: Judging
    moot: Moot
    game: str = "inquiry"
    reward: dict[str, float] = {}
    usual_method: str = "rol"
    agents: tuple[str, ...] = ()
    """Speakers who are the agent with no `--agent`."""
    own_acts: bool = False
    """Its acts come from the user or the corpus, and turns are labelled by their examples."""
    short_dialogues: bool = False
    """Where a dialogue has too few other turns to compare one with, others of its domain lend theirs."""
    data_sets: tuple[str, ...] = ()
    """Corpora that are learnt from together."""
    settings: dict[str, dict[str, Any]] = {}
    """Its own defaults, by method; those under `all` go to every method that has them."""
    tracking: Tracking = Tracking()
    # The rest is for an agent that questions, in words of its own.
    authorities: tuple[str, ...] = ("(?!)",)
    repertoire: Repertoire = Repertoire()
    baselines: Baselines = Baselines()
    guards: Guards = Guards()
    pressing: Pressing = Pressing()
    panel: tuple[Judge, ...] = ()
    # And this for an agent that steers a language model with prompts.
    dimensions: Dimensions = {}
    emotions: dict[str, float] = {}
    """Each with its valence, from -1 to 1."""
    follow_ups: dict[str, FollowUps] = {}
    care: Care = Care()

    def is_action(self, turn: Turn) -> bool:
        """Whether the agent made a move here, and not a procedural remark or a fragment."""
        if turn.role != "agent":
            return False
        substance = self._read(turn.text)[1]
        length = len(substance.split())
        if "?" in substance or self._asking(substance):
            return length >= self.actions.question
        return length >= (self.actions.cut_off if speech.is_cut_off(turn.text) else self.actions.statement)

    def plain(self, text: str) -> str:
        """What rankers and rewards see: fluent text, without the courtesies that tell whose turn it is."""
        return self._read(text)[0] or speech.fluent(text)

    def thrust(self, text: str) -> str:
        """The last sentence that asks something, or else the whole."""
        plain = self.plain(text)
        asking = self._asking(plain)
        return max(reversed(asking), key=lambda each: min(len(each.split()), _WHOLE_QUESTION), default=plain)

    def unaddressed(self, text: str) -> str:
        """The partner's words without their forms of address."""
        return re.sub(self.partner.address, "", speech.fluent(text), flags=re.IGNORECASE).strip(" ,") or text

    @property
    def key(self) -> str:
        """Of all that shapes an agent's turns outside a rehearsal."""
        return digest(msgspec.structs.replace(self, moot=None, panel=(), settings={}))

    @property
    def is_hearing(self) -> bool:
        """Whether a rehearsal has a panel that presses, and judges the answers."""
        return bool(self.repertoire.acts) and not self.own_acts

    def require_acts(self) -> None:
        if not self.repertoire.acts:
            remedy = "`dialcli label` finds them." if self.own_acts else "Train a ranker on it, such as rol."
            raise DialError(f"The task {self.name} has no acts to label or to plan. {remedy}")

    def described(self, label: Label) -> dict[str, object]:
        """With the prompts that its act stands for, if it does."""
        prompts = Prompts(self.dimensions)
        return asdict(label) | ({"prompts": prompts.prompts(label.act)} if self.dimensions else {})

    def panel_of(self, size: int) -> tuple[Judge, ...]:
        return self.panel[:size] or (Judge(self.roles["agent"], {}),)

    def cited(self, text: str) -> list[str]:
        return self._authorities.findall(text)

    def _asking(self, text: str) -> list[str]:
        sentences = speech.sentences(text)
        return [each for each in sentences if "?" in each or re.match(self.actions.requests, each, re.IGNORECASE)]

    @cached_property
    def _read(self) -> Callable[[str], tuple[str, str]]:
        """A text without its procedural sentences, and without its backchannels too."""
        backchannel = _made_of(self.actions.backchannel)
        filler = _made_of(*self.actions.procedure, self.actions.backchannel)

        # Each turn is read again for every state that has it in view.
        @lru_cache(maxsize=4096)
        def read(text: str) -> tuple[str, str]:
            plain, substance = [], []
            for sentence in speech.sentences(speech.fluent(text)):
                bare = sentence.rstrip(".?!, ")
                if not filler.fullmatch(bare):
                    plain.append(sentence)
                    substance.append(sentence)
                elif backchannel.fullmatch(bare):
                    plain.append(sentence)
            return " ".join(plain), " ".join(substance)

        return read

    @cached_property
    def _authorities(self) -> re.Pattern[str]:
        return re.compile("|".join(self.authorities))


def _made_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?>(?:{'|'.join(phrases)})(?!\w)[,;:]?\s*)+", re.IGNORECASE)
