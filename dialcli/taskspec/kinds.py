"""The registry of the kinds of task. Generic code reaches a kind's code only through it."""

from pkgutil import resolve_name
from typing import Any, Literal

KINDS = {
    "inquiry": "dialcli.taskspec.inquiry:InquiryTask",
    "bargain": "dialcli.tasks.bargain.task:BargainTask",
    "empathy": "dialcli.taskspec.empathy:EmpathyTask",
}
"""Each kind is a folder in dialcli/tasks/, and names its subclass of `Task`. Nothing is imported until it is needed."""
_CLASS_ENDINGS = {"env": "Env", "agent": "Agents", "evaluate": "Evaluator"}


def task_class(kind: str) -> Any:
    """Return the class that holds the tables of this kind's tasks."""
    return resolve_name(KINDS[kind])


def part_of(kind: str, file: Literal["env", "agent", "evaluate"]) -> Any:
    """Return the class in one of a kind's three files, such as `BargainEnv` in bargain/env.py."""
    return resolve_name(f"dialcli.tasks.{kind}.{file}:{kind.capitalize()}{_CLASS_ENDINGS[file]}")
