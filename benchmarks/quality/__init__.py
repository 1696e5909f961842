"""Scripts that measure how good the agents are."""
