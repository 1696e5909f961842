"""Supervised fine-tuning: every turn counts alike."""

from collections.abc import Mapping
from typing import Any, ClassVar

from dialcli.methods.finetune.base import FineTuning


class SupervisedFineTuning(FineTuning, frozen=True, kw_only=True):
    """Supervised fine-tuning gives every turn the weight 1."""

    paper: ClassVar[Mapping[str, Any]] = {"examples": 2000, "batch": 32, "steps": 188, "learning_rate": 1e-4}
