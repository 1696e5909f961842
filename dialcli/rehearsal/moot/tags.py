"""What the passage model says of each sentence of a document."""

from collections.abc import Sequence
from typing import Literal, get_args

from dialcli.briefs.brief import Sentence
from dialcli.briefs.citations import spoken

Kind = Literal[
    "precedent",
    "example",
    "fact",
    "text",
    "consequence",
    "admission",
    "attack",
    "rule",
    "concession",
    "reason",
    "boilerplate",
]
Owner = Literal["author", "opponent", "court"]
"""Whose view a passage gives. A brief often reports the other side's, or that of the court below."""
KINDS: tuple[Kind, ...] = get_args(Kind)
OWNERS: tuple[Owner, ...] = get_args(Owner)
NEEDS, KIND, OWNER, WORTH = slice(0, 3), slice(3, 14), slice(14, 17), slice(17, 19)
"""The model's outputs: the logits of three labels, and then the two worths."""


def as_read(sentences: Sequence[Sentence]) -> list[str]:
    """Return the sentences as the model reads them: without citations, and with the paragraphs marked."""
    return [("\n" if sentence.opens_paragraph else " ") + spoken(sentence.text) for sentence in sentences]
