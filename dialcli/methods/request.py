"""What a training is asked to do."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dialcli.backends.llm import LanguageModel
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.methods.base import Method, no_download
from dialcli.methods.registry import CUSTOM


def no_llm() -> LanguageModel:
    """Raise in place of opening a language model, for a request that names none."""
    raise DialError("This training needs a language model. Name one with --llm.")


@dataclass(frozen=True)
class TrainingRequest:
    """This holds the arguments of one training."""

    method: str | type[Method]
    """A listed method, or a user's own ranker."""
    corpus: str | None = None
    domains: Sequence[str] = ()
    name: str | None = None
    preset: str = "default"
    seed: int = 0
    overrides: Mapping[str, Any] = field(default_factory=dict)
    calibration: str | None = None
    device: str | None = None
    excluded: Sequence[str] = ()
    """Dialogues, by id or its beginning, whose cases are left out."""
    until: int | None = None
    """The last year to learn from."""
    open_llm: Callable[[], LanguageModel] = no_llm
    llm: str | None = None
    permit: Callable[[str], None] = no_download
    limit: int | None = None
    """The most dialogues to learn from."""
    seeds: Sequence[int] = ()
    seed_group: str = ""
    """If it is one of several seeds: all of them, and what marks their runs."""

    @property
    def method_name(self) -> str:
        """Return the method as its run will record it."""
        return self.method if isinstance(self.method, str) else CUSTOM + self.method.__name__

    @property
    def key(self) -> str:
        """Return a digest of the arguments that shape the run."""
        return digest({name: value for name, value in vars(self).items() if name not in ("open_llm", "permit")})

    @property
    def run_name(self) -> str:
        """Return the name that was given, or else METHOD-DOMAIN."""
        parts = [self.method_name.removeprefix(CUSTOM).lower(), *self.domains]
        if self.preset != "default":
            parts.append(self.preset)
        return self.name or re.sub(r"[^\w.-]+", "-", "-".join(parts))
