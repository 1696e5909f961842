"""Finds the mistakes in a user's task, and names each by its key."""

import math
import re
import string
from collections.abc import Collection, Iterator, Mapping
from typing import Any, get_args, get_origin

import msgspec

from dialcli.errors import DialError, unknown
from dialcli.tasks.task import PLANNER_TERMS, RANKER_TERMS, Task

FIXED = ("name", "game", "own_acts", "data_sets")
_LEVELS = 5


def checked(tables: Mapping[str, Any], own: Mapping[str, Any], base: Task) -> Task:
    """`tables` are `own` laid over the base's."""
    for key in (key for key in FIXED if key in own):
        raise DialError(f"{key}: this comes from the file's name or from `extends`. Remove it.")
    _check_form(tables, Task, "")
    task = msgspec.convert(tables, Task)
    if not base.own_acts and task.repertoire.labels != base.repertoire.labels:
        raise DialError(f'repertoire: {base.name} has a labeller for its own labels. Write extends = "interview".')
    for key, problem in (*_wrong_names(task, own, base), *_wrong_patterns(task), *_wrong_acts(task)):
        raise DialError(f"{key}: {problem}")
    return task


def _check_form(value: Any, kind: Any, path: str) -> None:
    """msgspec's own messages leave out the keys of a table."""
    if isinstance(value, dict) and get_origin(kind) is dict:
        for key, each in value.items():
            _check_form(each, get_args(kind)[1], f"{path}{key}.")
    elif isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        fields = {each.name: each.type for each in msgspec.structs.fields(kind)}
        for key, each in value.items():
            if key not in fields:
                raise DialError(f"{path}{key}: {unknown('key', key, set(fields) - set(FIXED * (not path)))}")
            _check_form(each, fields[key], f"{path}{key}.")
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise DialError(f"{path.rstrip('.')}: {error}.") from error


def _wrong_names(task: Task, own: Mapping[str, Any], base: Task) -> Iterator[tuple[str, object]]:
    def among(key: str, kind: str, names: Collection[str], known: Collection[str]) -> Iterator[tuple[str, object]]:
        return ((key, unknown(kind, name, known)) for name in names if name not in known)

    for role in task.roles:
        yield from among(f"roles.{role}", "role", [role], base.roles)
        if not task.roles[role].strip():
            yield f"roles.{role}", "give it a name."
    for term, weight in task.reward.items():
        if base.game == "inquiry" and not base.dimensions:
            yield from among(f"reward.{term}", "reward term", [term], (*RANKER_TERMS, *PLANNER_TERMS))
        if not math.isfinite(weight) or weight < 0:
            yield f"reward.{term}", "a weight is a number of 0 or more."
    for terms in (RANKER_TERMS, PLANNER_TERMS):
        if all(task.reward.get(term) == 0 for term in terms):
            yield "reward", f"give one of {', '.join(terms)} a weight above 0."
    judging, known = task.judging, task.repertoire
    for key, names in {"scores": judging.scores, "pairwise": judging.pairwise}.items():
        yield from among(f"judging.{key}", "rubric", names, judging.rubrics)
    yield from among("judging.planted", "kind of planted turn", judging.planted, base.judging.planted)
    if lacking := set(base.judging.planted) - set(judging.planted):
        yield f"judging.planted.{min(lacking)}", "name the rubric on which a real turn must beat this kind."
    yield from among("judging.planted", "rubric", judging.planted.values(), judging.rubrics)
    for name in (name for name in judging.scores if name in judging.rubrics):
        if len(judging.rubrics[name].levels) != _LEVELS:
            yield f"judging.rubrics.{name}.levels", f"a score needs {_LEVELS} levels, from the worst to the best."
    yield from among("repertoire.won", "answer", known.won, known.answers)
    examples = own.get("repertoire", {}).get("examples", {})
    yield from among("repertoire.examples", "appraisal or answer", examples, [*known.appraisals, *known.answers])
    if not task.prompt.openers:
        yield "prompt.openers", "give at least one."


def _wrong_patterns(task: Task) -> Iterator[tuple[str, object]]:
    patterns = {
        "authorities": task.authorities,
        "actions.procedure": task.actions.procedure,
        "actions.backchannel": [task.actions.backchannel],
        "actions.requests": [task.actions.requests],
        "partner.address": [task.partner.address],
        "guards.out_of_role": task.guards.out_of_role,
        "guards.presuming": [task.guards.presuming],
        "guards.citing": task.guards.citing,
    }
    for key, pattern in ((key, pattern) for key, its in patterns.items() for pattern in its):
        try:
            # Alone, and as it is used: within another.
            re.compile(pattern), re.compile(f"(?:{pattern})")
        except (re.error, OverflowError) as error:
            yield key, f"'{pattern}' is no regular expression: {error}."
    frames = {"prompt.planned": (task.prompt.planned, "does"), "tracking.update": (task.tracking.update, "domain")}
    for key, (text, slot) in frames.items():
        try:
            slots = {parts[1:] for parts in string.Formatter().parse(text) if parts[1] is not None}
        except ValueError:
            slots = {("", "", None)}
        if slots - {(slot, "", None)}:
            yield key, f"only {{{slot}}} is filled in. Write any other brace twice."


def _wrong_acts(task: Task) -> Iterator[tuple[str, object]]:
    known = task.repertoire
    if not task.own_acts:
        return
    if len(known.acts) == 1:
        yield "repertoire.acts", "a planner needs two acts to choose from. Give more, or none to have them found."
    for name, act in known.acts.items():
        if not act.examples or not all(map(str.strip, act.examples)):
            yield f"repertoire.acts.{name}.examples", "give one or more, none empty: turns are labelled by them."
        if name in known.appraisals or name in known.no_acts:
            yield f"repertoire.acts.{name}", "an appraisal or a turn that is no act has this name. Choose another."
    for key, labels in {"appraisals": known.appraisals, "answers": known.answers, "no_acts": known.no_acts}.items():
        if not labels:
            yield f"repertoire.{key}", "give at least one."
        if key != "no_acts" and len(bare := [name for name in labels if not known.examples.get(name)]) > 1:
            yield f"repertoire.examples.{bare[1]}", f"give examples: only one of the {key} may have none."
