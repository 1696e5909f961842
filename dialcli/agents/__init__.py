"""Trained and plain agents, by name."""
