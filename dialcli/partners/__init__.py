"""The simulated other side."""
