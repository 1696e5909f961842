"""Finds the question presented."""

import re
from collections.abc import Sequence

from dialcli.briefs.sentences import split_sentences
from dialcli.documents.document import Paragraph, split_number

_ANNOUNCED = re.compile(
    r"\b(?:questions?|issues?) (?:presented|on appeal|for review)(?: \w+){0,3}? (?:is|are)(?: as follows)?[:,]?(?: |$)"
    r"|\bthe (?:questions?|issues?) (?:is|are):(?: |$)|^(?:questions?|issues?)(?: presented)? ?: ",
    re.IGNORECASE,
)
_ASKS = re.compile(r"^\W*whether\b|\?[\u201d\"]?(?: \(.{0,80}\)\.?)?$", re.IGNORECASE)
_ANSWER = re.compile(r"(?:(?:suggested|short|brief|proposed) )?answer\b", re.IGNORECASE)
_MOST_WORDS = 400


def is_question(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph begins with "whether", after any number, or ends in a question mark."""
    return _ASKS.search(split_number(paragraph.plain)[1]) is not None


def is_answer(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph begins with "Answer", "Short answer" or the like."""
    return _ANSWER.match(paragraph.plain) is not None


def question_in(paragraphs: Sequence[Paragraph]) -> tuple[list[str], int]:
    """Return the questions under their title, without a preamble, and how many of the paragraphs they take up."""
    asking = [index for index, paragraph in enumerate(paragraphs) if is_question(paragraph)]
    texts = [paragraph.plain for paragraph in paragraphs]
    announced = next(((i, found) for i, text in enumerate(texts) if (found := _ANNOUNCED.search(text))), None)
    if announced and announced[1].end() < len(texts[announced[0]]):
        start = announced[0]
        texts[start] = texts[start][announced[1].end() :]
    elif asking:
        numbered = [index for index, text in enumerate(texts[: asking[0]]) if split_number(text)[0] in ("1.", "I.")]
        start = announced[0] + 1 if announced else min(numbered + asking)
    else:
        start = announced[0] + 1 if announced else 0
    end = start + 1
    while end < len(texts) and _goes_on(paragraphs, end, asking):
        end += 1
    questions = [text for text in texts[start:end] if not _ANSWER.match(text)]
    return _within_reason(questions), end


def question_in_passing(paragraphs: Sequence[Paragraph]) -> list[str]:
    """Return any question that a text with no such title announces: "The question presented is whether ..."."""
    for paragraph in paragraphs:
        if found := _ANNOUNCED.search(paragraph.plain):
            question = split_sentences(paragraph.plain[found.end() :])[0].strip()
            if _ASKS.search(question):
                return [question]
    return []


def _goes_on(paragraphs: Sequence[Paragraph], index: int, asking: list[int]) -> bool:
    unfinished = not paragraphs[index - 1].plain.rstrip('\u201d")').endswith((".", "?"))
    return unfinished or bool(split_number(paragraphs[index].text)[0]) or index in asking or index + 1 in asking


def _within_reason(questions: list[str]) -> list[str]:
    kept: list[str] = []
    words = 0
    for question in questions:
        words += len(question.split())
        if words > _MOST_WORDS:
            return kept or [split_sentences(question)[0].strip()]
        kept.append(question)
    return kept
