"""A task's words: prompts, what an agent must not say, how it presses, and how it is judged."""

import msgspec


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a task's files."""


class Prompt(Table, frozen=True):
    system: str
    request: str
    openers: tuple[str, ...]
    planned: str = ""
    going_on: str = ""
    examples: str = ""
    focus: str = ""
    stock: tuple[str, ...] = ()
    """Said if nothing written will do, and no act has a line left."""


class Baselines(Table, frozen=True):
    vanilla: str = ""
    request: str = ""
    rephrase: str = ""


class Tracking(Table, frozen=True):
    """What `fewshot` asks before it replies."""

    domain: str = "What is this conversation about?"
    update: str = "The subject is {domain}. Say in one short sentence where the conversation stands."
    slots: tuple[str, ...] = ("The subject is", "What is still unknown is")
    """Each is a sentence that is begun with these words."""
    examples: str = "In other conversations:"
    notes: str = "In this one:"


class Partner(Table, frozen=True):
    system: str
    request: str
    opener: str
    notes: str = ""
    address: str = "(?!)"
    openers: tuple[str, ...] = ()
    """Of a chat message. They keep a small model on its own story."""
    example: tuple[str, ...] = ()
    """A conversation that is shown before the real one. The agent begins and ends it."""


class Guards(Table, frozen=True):
    out_of_role: tuple[str, ...] = ()
    citing: tuple[str, ...] = ()
    common_names: str = ""
    presuming: str = "(?!)"
    """Its group holds words: the first must have been said, or any be among the `givens`."""
    givens: str = ""


class Press(Table, frozen=True):
    appraisal: str = ""
    act: str = ""
    turns: tuple[str, ...] = ()


class Pressing(Table, frozen=True):
    most_in_a_row: int = 0
    moving_on: str = ""
    unmet: tuple[str, ...] = ()
    """For a dodged turn that was a statement."""
    evasive: Press = Press()
    off_topic: Press = Press()
    contradiction: Press = Press()


class Rubric(Table, frozen=True):
    asks: str
    levels: tuple[str, ...] = ()
    needs_goal: bool = False


class Judging(Table, frozen=True):
    system: str
    scores: tuple[str, ...]
    pairwise: tuple[str, ...]
    planted: dict[str, str]
    rubrics: dict[str, Rubric]
