"""The demo's corpus: 24 fictional arguments, written by a language model. No case, person or law in it is real."""

from importlib.resources import files

ARGUMENTS = files(__name__) / "fictional-arguments.jsonl"
