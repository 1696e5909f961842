"""How the threads of torch and llama.cpp wait. Only the commands set it, never an import."""

import os


def wait_passively() -> None:
    """Stop idle threads from spinning, or one other busy program slows them tenfold. Call it before torch loads."""
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
