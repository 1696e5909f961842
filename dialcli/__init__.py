"""Turn transcripts into an agent that leads a conversation."""

__version__ = "0.1.0"
