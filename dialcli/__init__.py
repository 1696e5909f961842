"""Turn transcripts into an agent that leads a conversation."""

import os

# ONNX Runtime's own builds report their use to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
