"""dialcli turns transcripts into an agent that leads a conversation. docs/python.md shows this API.

Each name is imported when it is first used, so importing the package loads no model and no torch.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime's own builds report their use to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"

_HOMES = {
    "open_workspace": "workspace",
    "ingest_corpus": "ingest.pipeline",
    "train": "methods.train",
    "evaluate": "evaluation.run",
    "load_agent": "agents.loaded",
    "export_run": "agents.archives",
    "import_run": "agents.archives",
    "Workspace": "workspace",
    "Run": "workspace.runs",
    "Report": "evaluation.report",
    "Dialogue": "dialogue",
    "Turn": "dialogue",
    "RankingMethod": "methods.rankers.base",
    "TrainingStep": "methods.rankers.trainer",
    "FICTIONAL_ARGUMENTS": "demo",
    "DialError": "errors",
}
__all__ = [
    "FICTIONAL_ARGUMENTS",
    "DialError",
    "Dialogue",
    "RankingMethod",
    "Report",
    "Run",
    "TrainingStep",
    "Turn",
    "Workspace",
    "evaluate",
    "export_run",
    "import_run",
    "ingest_corpus",
    "load_agent",
    "open_workspace",
    "train",
]

if TYPE_CHECKING:
    from dialcli.agents.archives import export_run, import_run
    from dialcli.agents.loaded import load_agent
    from dialcli.demo import FICTIONAL_ARGUMENTS
    from dialcli.dialogue import Dialogue, Turn
    from dialcli.errors import DialError
    from dialcli.evaluation.report import Report
    from dialcli.evaluation.run import evaluate
    from dialcli.ingest.pipeline import ingest_corpus
    from dialcli.methods.rankers.base import RankingMethod
    from dialcli.methods.rankers.trainer import TrainingStep
    from dialcli.methods.train import train
    from dialcli.workspace import Workspace, open_workspace
    from dialcli.workspace.runs import Run
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'dialcli' has no attribute '{name}'")
        return getattr(import_module(f"dialcli.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
