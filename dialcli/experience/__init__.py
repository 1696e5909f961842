"""Dialogues to transitions: decisions, rewards, features and candidates."""
