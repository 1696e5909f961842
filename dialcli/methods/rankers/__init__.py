"""Reward-on-the-Line and its baselines, which learn to rank candidate turns."""
