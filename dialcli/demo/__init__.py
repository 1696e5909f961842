"""The demo's corpus: 24 fictional arguments, written by a language model. No case, person or law in it is real."""

from pathlib import Path

FICTIONAL_ARGUMENTS = Path(__file__).with_name("fictional-arguments.jsonl")
