"""A short check that a language model follows a legal argument. Only one that passes words questions unasked."""

import re
import tomllib
from contextlib import suppress
from importlib.resources import files

from dialcli import progress
from dialcli.backends.llm import LanguageModel, Message, Sample, Sampling
from dialcli.files import digest, staged
from dialcli.settings import cache_folder

_MISTAKES_ALLOWED = 1
_SAMPLING = Sampling(max_tokens=8, temperature=0)
_LETTER = re.compile(r"\b[AB]\b")


def understands(model: LanguageModel) -> bool:
    """Tell whether the model passes the check. It sits it once, and the result is kept in the cache."""
    text = files(__package__).joinpath("understanding.toml").read_text("utf-8")
    path = cache_folder() / "understanding" / digest(model.key, text, _MISTAKES_ALLOWED)
    with suppress(OSError):
        return path.read_bytes() == b"passed"
    check, mistakes = tomllib.loads(text), 0
    for number, item in enumerate(progress.each("Checking the model's understanding", check["items"])):
        # The right answer changes places in a way that no habit of a model would match.
        right = "AB"[number.bit_count() % 2]
        first, second = (item["right"], item["wrong"])[:: 1 if right == "A" else -1]
        asked = Message("user", check["prompt"].format(**item, first=first, second=second))
        [reply] = model.complete([asked], [Sample(0)], _SAMPLING, lambda _: False)
        if (mistakes := mistakes + (_LETTER.findall(reply)[:1] != [right])) > _MISTAKES_ALLOWED:
            break
    passed = mistakes <= _MISTAKES_ALLOWED
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path) as building:
            building.write_bytes(b"passed" if passed else b"failed")
    return passed
