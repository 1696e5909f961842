"""All that is particular to a kind of conversation: a folder of TOML files here, or a user's file that extends one."""

from dialcli.tasks.loading import load_task
from dialcli.tasks.task import Task

__all__ = ["Task", "load_task"]
